#pragma once

#include "os/clocks.hpp"
#include "os/files.hpp"
#include "os/mappings.hpp"

namespace rvmod {

// As much of Linux as a static, single-threaded program needs, under glibc or newlib. Nothing in
// its answers comes from the host but the files that the program reads.
class Kernel : public SystemCalls {
  public:
    static constexpr uint64_t stack_bytes = 8 << 20;

    Kernel(Guest &guest, const Layout &layout, Process process, int output, int errors);

    uint64_t build_stack(uint64_t top, const Entry &entry) override;
    Answer call(uint64_t number, const uint64_t *arguments, uint64_t pc, uint64_t cycle) override;

  private:
    // Each gives nothing for a call of another kind.
    std::optional<uint64_t> file_call(uint64_t number, const uint64_t *a);
    std::optional<uint64_t> time_call(uint64_t number, const uint64_t *a);
    std::optional<uint64_t> memory_call(uint64_t number, const uint64_t *a);
    uint64_t other_call(uint64_t number, const uint64_t *a, uint64_t pc);

    uint64_t map(const uint64_t *a);
    uint64_t futex(const uint64_t *a, uint64_t pc);
    uint64_t draw(uint64_t address, uint64_t size, uint64_t flags);
    uint64_t set_action(uint64_t signal, uint64_t action, uint64_t previous);
    uint64_t raise(uint64_t signal, uint64_t pc);
    uint64_t name_system(uint64_t address) const;
    uint64_t limit(uint64_t resource, uint64_t address) const;

    Process process;
    UserMemory memory;
    RandomBytes random{1}, library_random{2};
    Files files;
    Clocks clocks;
    Mappings mappings;
    using Action = std::array<uint64_t, 3>; // the handler, its flags and its mask
    std::array<Action, 65> actions{};
    std::string message;
};

} // namespace rvmod
