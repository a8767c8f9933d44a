#pragma once

#include "machine.hpp"
#include "ring.hpp"

namespace rvmod::minor {

// A functional unit. An instruction that reaches the end stays there until it commits, and the
// whole unit stands still behind it.
class Unit {
  public:
    Unit(unsigned unit_delay, unsigned unit_interval)
        : delay(unit_delay), interval(unit_interval), inside(unit_delay + 1)
    {
    }

    bool accepts(Cycle now) const { return !stalled && now >= next_issue; }
    bool is_stalled() const { return stalled; }
    bool is_empty() const { return inside.empty(); }
    bool offers(uint64_t number) const { return stalled && inside.front().number == number; }

    void accept(uint64_t number, Cycle now)
    {
        inside.push({number, steps + delay});
        next_issue = now + interval;
    }

    void release()
    {
        inside.pop_front();
        stalled = false;
    }

    // Ends the cycle. Returns whether something is still moving.
    bool step()
    {
        if (stalled) {
            next_issue++;
            return false;
        }
        steps++;
        stalled = !inside.empty() && inside.front().done_at == steps;
        return !inside.empty() && !stalled;
    }

    const unsigned delay;

  private:
    struct Occupant {
        uint64_t number, done_at;
    };

    unsigned interval;
    Ring<Occupant> inside;
    uint64_t steps = 0;
    Cycle next_issue = 0;
    bool stalled = false;
};

} // namespace rvmod::minor
