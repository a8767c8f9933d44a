#pragma once

#include <optional>
#include <ostream>
#include <string>

#include "machine.hpp"
#include "os/address_space.hpp"
#include "os/elf_loader.hpp"

namespace rvmod {

// As much of Linux as a static program needs in order to compute, allocate and print.
class Linux {
  public:
    Linux(AddressSpace &memory, const Image &image, const Settings &settings);

    // Lays out the arguments and the auxiliary vector, and returns the stack pointer.
    uint64_t build_stack(const Image &image);

    // Throws ProgramFault for a call that is not provided.
    uint64_t call(uint64_t number, const uint64_t *arguments, uint64_t pc, Cycle now);

    // Adds members to the summary's JSON object, each after a comma.
    void write_summary(std::ostream &out) const;

    std::optional<int> exit_status;

  private:
    int64_t write(uint64_t descriptor, uint64_t address, uint64_t size);
    int64_t write_vector(uint64_t descriptor, uint64_t address, uint64_t count);
    int64_t fill(uint64_t address, uint64_t size);
    uint64_t move_break(uint64_t wanted);
    int64_t map_anonymous(uint64_t size, uint64_t flags);

    AddressSpace &memory;
    uint64_t heap_begin, heap_end;
    uint64_t next_mapping;
};

} // namespace rvmod
