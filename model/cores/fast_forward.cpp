// Runs the program's start with no pipeline and no caches.
#include <rvmod/region_marks.h>

#include "cores/core.hpp"

namespace rvmod {

namespace {

// Runs up to an instruction that is invalid or runs alone, or to the first jump past the limit.
[[gnu::noinline]] const Instruction &run_freely(Hart &hart, const Instruction *next, uint64_t limit)
{
    Outcome outcome{};
    uint64_t count = hart.retired;
    while (next->kind < Kind::Invalid) {
        const Instruction &instruction = *next;
        instruction.execute(hart, instruction, outcome);
        if (instruction.is_control() && outcome.next_pc != instruction.next_pc) {
            next = &hart.code.at(outcome.next_pc);
            if (++count >= limit)
                break;
        } else if (outcome.faulted) {
            hart.handle_fault(instruction, outcome);
        } else {
            count += instruction.is_last ? 1 : 0;
            next = &hart.code.after(instruction);
        }
    }
    hart.retired = count;
    return *next;
}

void run_to_first_mark(Hart &hart, uint64_t limit)
{
    for (;;) {
        const Instruction &instruction = run_freely(hart, &hart.code.at(hart.start), limit);
        hart.start = instruction.pc;
        hart.skipped = hart.retired;
        if (hart.retired >= limit || (instruction.word & RVMOD_MARK_MASK) == RVMOD_MARK_BEGIN_MATCH)
            return;
        hart.start = instruction.next_pc;
        hart.execute_alone(instruction, 0);
        hart.retired++;
        if (hart.system.exit_status)
            throw ProgramFault("there is no region to fast-forward to: the program ended, with "
                               "status " +
                               std::to_string(*hart.system.exit_status) +
                               ", before any rvmod_begin");
    }
}

} // namespace

Ending fast_forward(Hart &hart, uint64_t limit)
{
    Ending ending = ending_of([&] { run_to_first_mark(hart, limit); });
    hart.skipped = hart.retired;
    if (ending.stop == Ending::Exit && hart.retired >= limit)
        return {Ending::Limit, 0,
                still_running(address_of(hart.start), limit, "skipped instructions")};
    return ending;
}

} // namespace rvmod
