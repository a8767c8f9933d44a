#ifndef RVMOD_GEM5_UNIT_HOLDS_HH
#define RVMOD_GEM5_UNIT_HOLDS_HH

#include <vector>

#include "cpu/func_unit.hh"
#include "sim/cur_tick.hh"

namespace gem5::rvmod {

// Issue intervals for O3, which on its own knows only "every cycle" and "not pipelined".
// A unit that the pool would free stays busy until its interval has passed.
class UnitHolds {
  public:
    void configure(const std::vector<FUDesc *> &kinds)
    {
        for (const FUDesc *kind : kinds) {
            const auto &params = static_cast<const FUDescParams &>(kind->params());
            intervals.insert(intervals.end(), kind->number, params.issueInterval);
        }
        freeAt.assign(intervals.size(), 0);
    }

    void take(int unit) { freeAt[unit] = curTick() + intervals[unit]; }

    // Leaves in `freed` exactly the units, from it or held earlier, whose interval has passed.
    void postpone(std::vector<int> &freed)
    {
        held.insert(held.end(), freed.begin(), freed.end());
        freed.clear();
        size_t kept = 0;
        for (const int unit : held) {
            if (freeAt[unit] <= curTick())
                freed.push_back(unit);
            else
                held[kept++] = unit;
        }
        held.resize(kept);
    }

  private:
    std::vector<Tick> intervals;
    std::vector<Tick> freeAt;
    std::vector<int> held;
};

} // namespace gem5::rvmod

#endif
