#pragma once

#include <vector>

#include "cores/o3/store_sets.hpp"

namespace rvmod::o3 {

// A set of the window's instructions, taken oldest first.
class ReadySet {
  public:
    explicit ReadySet(size_t window_size) : words(window_size / 64) {}

    void add(Id id)
    {
        words[id / 64] |= uint64_t{1} << id % 64;
        least = size++ == 0 ? id : std::min(least, id);
    }
    void remove(Id id)
    {
        words[id / 64] &= ~(uint64_t{1} << id % 64);
        size--;
    }
    Id take_oldest()
    {
        while (words[least / 64] >> least % 64 == 0)
            least += 64 - least % 64;
        least += __builtin_ctzll(words[least / 64] >> least % 64);
        remove(least);
        return least;
    }

    size_t size = 0;

  private:
    Circle<uint64_t> words;
    Id least = 0; // no member is older
};

// The issue queue and the functional units: who waits for whom, and who runs when.
class Scheduler {
  public:
    // The instructions whose delay ends in one cycle: at most a width from each pool, and loads.
    struct Finishing {
        size_t count = 0;
        std::array<Id, 127> ids;

        void add(Id id) { ids[count++] = id; }
    };

    Scheduler(Window &window, StoreSets &store_sets, const Machine &machine);

    static void wait_for(Entry &producer, Entry &waiter, Link &link)
    {
        link = {producer.first_waiter, &waiter};
        producer.first_waiter = &link;
        waiter.state.unmet++;
    }

    // One that must not run until it is the oldest only enters; make_ready then starts it.
    void enter(Entry &entry)
    {
        entry.state.in_issue_queue = true;
        free_entries--;
    }
    void dispatch(Entry &entry);
    void make_ready(Entry &entry);
    void write_back(Entry &entry);
    void squash(Entry &entry);

    // Starts the oldest ready instructions that have a free unit.
    void issue();
    // The caller empties the list.
    Finishing &finishing(Cycle when) { return calendar[when]; }

    // The first cycle after this one, up to `limit`, in which something finishes or can start.
    Cycle next_activity(Cycle limit);

    int free_entries;
    Cycle now = 0; // kept current by the core

  private:
    // Its units are alike, so they take turns.
    struct Pool {
        ReadySet ready;
        Circle<Cycle> started; // when the latest operations were issued
        size_t starts;
        unsigned count, delay, interval;

        Cycle free_at(size_t nth) const { return started[starts + nth - count] + interval; }
    };

    size_t pool_of(const Instruction &instruction) const
    {
        return instruction.unit != no_unit ? instruction.unit
                                           : memory_pool + (instruction.is_memory() ? 0 : 1);
    }
    void leave_queue(Entry &entry)
    {
        free_entries += entry.state.in_issue_queue ? 1 : 0;
        entry.state.in_issue_queue = false;
    }
    void start(Entry &entry, Pool &pool);

    Window &window;
    StoreSets &store_sets;
    unsigned width;
    std::vector<Pool> pools; // the machine's units, then the memory ports, then "needs no unit"
    size_t memory_pool;
    uint32_t pools_with_ready = 0;
    Circle<Finishing> calendar;
};

} // namespace rvmod::o3
