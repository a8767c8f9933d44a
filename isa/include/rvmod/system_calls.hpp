// How gem5 and Spike reach the system calls of model/os, which they load as a library. Nothing of
// the standard library crosses here, since a simulator may have been built with another ABI.
#pragma once

#include <cstdint>

namespace rvmod {

// The program's memory, as its simulator keeps it.
class Guest {
  public:
    virtual ~Guest() = default;

    // False if an address is not valid.
    virtual bool read(uint64_t address, void *out, uint64_t size) = 0;
    virtual bool write(uint64_t address, const void *in, uint64_t size) = 0;
    // Of whole pages, which hold zeros once they are reserved.
    virtual void reserve(uint64_t begin, uint64_t size) = 0;
    virtual void release(uint64_t begin, uint64_t size) = 0;
};

struct Layout {
    uint64_t heap_begin, mappings_begin, mappings_end;
};

// What a program finds in its auxiliary vector.
struct Entry {
    uint64_t address, header_table, header_count;
};

struct Answer {
    enum Kind : uint8_t { Returns, Exits, Stops } kind;
    uint64_t value;      // the result, or the exit status
    const char *message; // why the run must stop
};

class SystemCalls {
  public:
    virtual ~SystemCalls() = default;

    // Lays out the arguments below `top`, and returns the stack pointer.
    virtual uint64_t build_stack(uint64_t top, const Entry &entry) = 0;
    virtual Answer call(uint64_t number, const uint64_t *arguments, uint64_t pc,
                        uint64_t cycle) = 0;
};

// `process` is the file that describes the run. `output` and `errors` are the host's descriptors
// for the program's streams. The symbol's number changes whenever this header does.
using OpenSystemCalls = SystemCalls *(Guest &guest, const Layout &layout, const char *process,
                                      int output, int errors);
constexpr const char *open_system_calls_symbol = "rvmod_open_system_calls_1";

} // namespace rvmod
