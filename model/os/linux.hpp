#pragma once

#include <optional>

#include "machine.hpp"
#include "os/address_space.hpp"
#include "os/elf_loader.hpp"
#include "os/kernel.hpp"

namespace rvmod {

// Joins the kernel to the model's memory. The setting `process` names the file that describes
// the run; without it the program has no arguments and no files.
class Linux : private Guest {
  public:
    Linux(AddressSpace &memory, const Image &image, const Settings &settings);

    // Lays out the arguments and the auxiliary vector, and returns the stack pointer.
    uint64_t build_stack(const Image &image);

    // Throws ProgramFault for a call that stops the run.
    uint64_t call(uint64_t number, const uint64_t *arguments, uint64_t pc, Cycle now);

    std::optional<int> exit_status;

  private:
    bool read(uint64_t address, void *out, uint64_t size) override;
    bool write(uint64_t address, const void *in, uint64_t size) override;
    void reserve(uint64_t begin, uint64_t size) override { memory.reserve(begin, size); }
    void release(uint64_t begin, uint64_t size) override { memory.release(begin, size); }

    AddressSpace &memory;
    Kernel kernel;
};

} // namespace rvmod
