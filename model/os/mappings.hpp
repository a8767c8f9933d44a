#pragma once

#include <map>

#include "os/process.hpp"
#include "rvmod/system_calls.hpp"

namespace rvmod {

// The memory that a program asks for as it runs: the heap, and what it maps.
class Mappings {
  public:
    Mappings(Guest &guest, const Layout &layout, uint64_t most_bytes);

    uint64_t move_break(uint64_t wanted);
    uint64_t map(uint64_t size);
    uint64_t unmap(uint64_t address, uint64_t size);
    // Gives fresh zeros to a range within one mapping. False if it is not.
    bool clear(uint64_t address, uint64_t size);

  private:
    bool take(uint64_t size);
    uint64_t free_place(uint64_t size) const;

    Guest &guest;
    Layout layout;
    uint64_t most_bytes, taken = 0;
    uint64_t heap_end, next_mapping;
    std::map<uint64_t, uint64_t> mapped; // each beginning, with its end
};

} // namespace rvmod
