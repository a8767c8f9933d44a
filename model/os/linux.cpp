#include "os/linux.hpp"

#include <unistd.h>

#include "error.hpp"

namespace rvmod {

namespace {

// The layout is gem5's, so that both engines see the same addresses.
constexpr uint64_t stack_top = 0x7fffffffffffffff;
constexpr uint64_t mappings_begin = 0x4000000000000000, mappings_end = 0x5000000000000000;

} // namespace

Linux::Linux(AddressSpace &address_space, const Image &image, const Settings &settings)
    : memory(address_space),
      kernel(*this, {image.end, mappings_begin, mappings_end},
             settings.has("process") ? Process::read(settings.text("process")) : Process(),
             STDOUT_FILENO, STDERR_FILENO)
{
    memory.reserve(stack_top + 1 - Kernel::stack_bytes, Kernel::stack_bytes);
}

bool Linux::read(uint64_t address, void *out, uint64_t size)
{
    return memory.read(address, out, size);
}

bool Linux::write(uint64_t address, const void *in, uint64_t size)
{
    return memory.write(address, in, size);
}

uint64_t Linux::build_stack(const Image &image)
{
    return kernel.build_stack(stack_top, {image.entry, image.header_table, image.header_count});
}

uint64_t Linux::call(uint64_t number, const uint64_t *arguments, uint64_t pc, Cycle now)
{
    const Answer answer = kernel.call(number, arguments, pc, now);
    if (answer.kind == Answer::Stops)
        throw ProgramFault(answer.message);
    if (answer.kind == Answer::Exits)
        exit_status = static_cast<int>(answer.value);
    return answer.value;
}

} // namespace rvmod
