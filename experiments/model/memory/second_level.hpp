#pragma once

#include "memory/dram.hpp"
#include "memory/tag_array.hpp"
#include "ring.hpp"

namespace rvmod {

// The L2 cache, and the system bus and DRAM behind it.
class SecondLevel {
  public:
    explicit SecondLevel(const Machine &machine);

    // When the line is ready to go up, for a request that crosses the L2 bus at `now`.
    Tick read(uint64_t line, Tick now);
    void write_back(uint64_t line, Tick now);
    // An L1 reports a clean eviction, and the look-up counts as a use of the line.
    void note_eviction(uint64_t line, Tick now) { tags.touch(line, now); }

  private:
    // A dirty line leaves when its replacement arrives, which is after later reads have gone out.
    struct Eviction {
        Tick when;
        uint64_t line;

        bool operator<(const Eviction &other) const { return when < other.when; }
    };

    void send_evictions(Tick now);
    void insert(const TagArray::Way &incoming, Tick when);

    CacheShape shape;
    unsigned line_bytes;
    TagArray tags;
    Dram dram;
    std::vector<Tick> mshr_free;
    Tick bus_free = 0;
    Ring<Eviction> evictions;
};

} // namespace rvmod
