#pragma once

#include <vector>

#include "cores/o3/store_sets.hpp"

namespace rvmod::o3 {

// A set of the window's instructions, taken oldest first.
class ReadySet {
  public:
    void add(Id id)
    {
        word(id) |= uint64_t{1} << id % 64;
        least = size++ == 0 ? id : std::min(least, id);
    }
    void discard(Id id)
    {
        size -= word(id) >> id % 64 & 1;
        word(id) &= ~(uint64_t{1} << id % 64);
    }
    Id take_oldest()
    {
        uint64_t base = least / 64;
        while (words[base % words.size()] == 0)
            base++;
        uint64_t &bits = words[base % words.size()];
        least = 64 * base + __builtin_ctzll(bits);
        bits &= bits - 1;
        size--;
        return least;
    }

    unsigned size = 0;

  private:
    uint64_t &word(Id id) { return words[id / 64 % words.size()]; }

    Id least = 0; // no member is older
    std::array<uint64_t, 2 * largest_window / 64> words{};
};

// The issue queue and the functional units: who waits for whom, and who runs when.
// Nothing is searched: a producer wakes its waiters, and a calendar holds what finishes when.
class Scheduler {
  public:
    // The instructions whose delay ends in one cycle. The caller empties it.
    struct Finishing {
        Handle *first, *end;

        void add(Entry &entry) { *end++ = entry.handle(); }
    };

    explicit Scheduler(const Machine &machine);

    static void wait_for(Entry &producer, Link &link)
    {
        link.next = producer.first_waiter;
        producer.first_waiter = &link;
        link.waiter->state.unmet++;
    }

    // One that must not run until it is the oldest only enters; make_ready then starts it.
    void enter(Entry &entry)
    {
        entry.state.in_issue_queue = true;
        free_entries--;
    }
    void dispatch(Entry &entry)
    {
        enter(entry);
        if (--entry.state.unmet == 0)
            make_ready(entry);
    }
    void make_ready(Entry &entry)
    {
        const unsigned unit = entry.instruction->unit;
        pools[unit].ready.add(entry.id);
        pools_with_ready |= 1U << unit;
        entry.ready_at = now;
    }
    void write_back(Entry &entry)
    {
        entry.pending = Entry::settled;
        for (const Link *link = entry.first_waiter; link != nullptr; link = link->next)
            if (--link->waiter->state.unmet == 0)
                make_ready(*link->waiter);
    }
    void leave_queue(Entry &entry)
    {
        free_entries += entry.state.in_issue_queue ? 1 : 0;
        entry.state.in_issue_queue = false;
    }
    void squash(Entry &entry);

    // Starts the oldest ready instructions that have a free unit.
    void issue(Window &window, StoreSets &store_sets);
    Finishing &finishing(Cycle when) { return calendar[when]; }

    // The first cycle after this one, up to `limit`, in which something finishes or can start.
    Cycle next_activity(Cycle limit);

    int free_entries;
    Cycle now = 0; // kept current by the core

  private:
    // Its units are alike, so they take turns.
    struct Pool {
        unsigned count = 0, delay = 1, interval = 1;
        unsigned startable = 0; // in this cycle
        size_t starts = 0;
        std::array<Cycle, most_alike_units> free_at{}; // after each of the latest operations
        ReadySet ready;

        Cycle nth_free_at(size_t nth) const
        {
            return free_at[(starts + nth - count) % free_at.size()];
        }
    };

    unsigned count_startable(Pool &pool) const;
    void keep_oldest(unsigned excess);

    unsigned width;
    uint32_t pools_with_ready = 0;
    Circle<Finishing> calendar;
    std::vector<Handle> calendar_places;
    std::array<Pool, unit_places> pools{};
};

} // namespace rvmod::o3
