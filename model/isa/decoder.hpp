#pragma once

#include <deque>

#include "isa/hart.hpp"

namespace rvmod {

// Sets what depends on where an instruction is, apart from a jump's target.
void place(Instruction &instruction, Pc pc);

// An illegal instruction with this word, in its place. A compressed one is the word's low half.
Instruction undecoded(uint32_t word, Pc pc);

// Appends the instruction's micro-operations, each linked to the next, and returns the first.
const Instruction &decode(Hart &hart, uint32_t word, Pc pc, std::deque<Instruction> &out);

[[noreturn]] void refuse_as_illegal(Hart &hart, const Instruction &self, Outcome &outcome);

} // namespace rvmod
