#pragma once

#include <algorithm>
#include <array>

#include "cores/o3/window.hpp"

namespace rvmod::o3 {

// Memory-dependence prediction (Chrysos and Emer's store sets): a load and a store that once
// ran in the wrong order join a set, and an access waits for its set's latest store.
class StoreSets {
  public:
    StoreSets() { forget(); }

    Id store_to_follow(uint64_t pc) { return set_of(pc) == none ? 0 : latest_store[set_of(pc)]; }

    void store_dispatched(uint64_t pc, Id id)
    {
        if (++stores_seen > stores_between_resets)
            forget();
        if (set_of(pc) != none)
            latest_store[set_of(pc)] = id;
    }

    void store_issued(uint64_t pc, Id id)
    {
        if (store_to_follow(pc) == id)
            latest_store[set_of(pc)] = 0;
    }

    void learn(uint64_t store_pc, uint64_t load_pc)
    {
        uint16_t set = std::min(set_of(store_pc), set_of(load_pc));
        if (set == none)
            set = (load_pc ^ (load_pc >> 10)) % entries;
        set_of(store_pc) = set_of(load_pc) = set;
    }

  private:
    static constexpr uint16_t entries = 1024, none = entries;
    static constexpr unsigned stores_between_resets = 250000;

    uint16_t &set_of(uint64_t pc) { return sets[(pc >> 2) % entries]; }

    void forget()
    {
        sets.fill(none);
        latest_store.fill(0);
        stores_seen = 0;
    }

    std::array<uint16_t, entries> sets{};
    std::array<Id, entries> latest_store{};
    unsigned stores_seen = 0;
};

} // namespace rvmod::o3
