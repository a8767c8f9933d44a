#pragma once

#include "cores/minor/pipeline.hpp"

namespace rvmod::minor {

// `running` leaves out the cycles in which the core's clock was stopped.
struct Clock {
    Cycle now = 0, running = 0;
};

// A functional unit. An instruction that reaches the end stays there until it commits, and the
// whole unit stands still behind it.
class Unit {
  public:
    Unit(unsigned unit_delay, unsigned unit_interval) : delay(unit_delay), interval(unit_interval)
    {
    }

    Entry *oldest() const { return first; }
    bool offers_oldest(Cycle running) const { return running >= offer_at; }
    bool is_moving(Cycle running) const { return first != nullptr && running < offer_at; }
    bool accepts(const Clock &clock) const
    {
        return clock.running < offer_at && clock.now >= next_issue;
    }

    void accept(Entry &entry, const Clock &clock)
    {
        entry.done_at = clock.running - stood_still + delay;
        entry.next_in_unit = nullptr;
        if (first == nullptr) {
            first = &entry;
            offer_at = clock.running + delay;
        } else {
            last->next_in_unit = &entry;
        }
        last = &entry;
        next_issue = clock.now + interval;
    }

    void release(const Clock &clock)
    {
        stood_still += clock.running - offer_at;
        next_issue += clock.running - offer_at;
        first = first->next_in_unit;
        offer_at = first != nullptr ? first->done_at + stood_still : UINT64_MAX;
    }

    const Cycle delay;
    Unit *next_alike = nullptr;

  private:
    Cycle interval;
    Entry *first = nullptr, *last = nullptr;
    Cycle offer_at = UINT64_MAX, stood_still = 0, next_issue = 0;
};

} // namespace rvmod::minor
