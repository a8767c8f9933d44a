#pragma once

#include <vector>

#include "cores/o3/store_sets.hpp"

namespace rvmod::o3 {

// The issue queue and the functional units: who waits for whom, and who runs when.
class Scheduler {
  public:
    Scheduler(Window &window, StoreSets &store_sets, const Machine &machine);

    // `follows` is a store or fence that the instruction must wait for, or 0.
    void dispatch(Id id, Id follows);
    // For an instruction that must not run until it is the oldest; make_ready then starts it.
    void dispatch_held(Id id);
    void make_ready(Id id);
    void write_back(Id id);
    void leave_queue(Entry &entry)
    {
        free_entries += entry.in_issue_queue ? 1 : 0;
        entry.in_issue_queue = false;
    }

    // Starts the oldest ready instructions that have a free unit.
    void issue();
    // The instructions whose delay ends in a cycle. The caller empties the list.
    std::vector<Id> &finishing(Cycle when) { return calendar[when & (calendar.size() - 1)]; }

    // True if nothing finishes or can start in this cycle.
    bool is_idle(Cycle when)
    {
        return finishing(when).empty() && (pools_with_ready == 0 || when < next_unit_free);
    }

    int free_entries;
    Cycle now = 0; // kept current by the core

  private:
    struct Pool {
        Ring<Id> ready;
        std::vector<Cycle> free_at;
        unsigned delay, interval;
    };

    void wait_for(Id id, unsigned operand, Id producer);
    Cycle *free_unit(Pool &pool);

    Window &window;
    StoreSets &store_sets;
    unsigned width;
    std::vector<Pool> pools; // the machine's units, then the memory ports, then "needs no unit"
    uint32_t pools_with_ready = 0;
    Cycle next_unit_free = 0; // among the pools whose instructions were left waiting
    std::vector<std::vector<Id>> calendar;
};

} // namespace rvmod::o3
