#pragma once

#include <vector>

#include "isa/instruction.hpp"

namespace rvmod {

struct AddedInstruction {
    const rvmod_instruction *entry;
    uint8_t unit;
};

// Decodes RV64IMAC, Zicsr, Zba, Zbb, floating-point loads, stores and moves, and the added
// instructions. A compressed instruction takes the low half of the word.
Instruction decode(uint32_t word, const std::vector<AddedInstruction> &added);

} // namespace rvmod
