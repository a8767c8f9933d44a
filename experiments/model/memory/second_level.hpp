#pragma once

#include "memory/dram.hpp"
#include "memory/tag_array.hpp"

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
    CacheShape shape;
    unsigned line_bytes;
    TagArray tags;
    Dram dram;
    std::vector<Tick> mshr_free;
    Tick bus_free = 0;
};

} // namespace rvmod
