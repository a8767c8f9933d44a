#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "isa/instruction.hpp"
#include "os/elf_loader.hpp"

namespace rvmod {

// The program's instructions. Each is decoded once, when it is first fetched.
class Code {
  public:
    Code(Hart &hart, const Image &image);

    // Its first micro-operation.
    const Instruction &at(Pc pc)
    {
        // An odd pc, or one with a mode, falls outside the table.
        const uint64_t index = (pc - begin) >> 1 | pc << 63;
        return index < places && in_text[index] != nullptr ? *in_text[index] : find(pc);
    }
    const Instruction &after(const Instruction &instruction)
    {
        return instruction.next != nullptr ? *instruction.next : link(instruction);
    }

    // Makes earlier stores visible to later fetches, from any page.
    void synchronise();

  private:
    const Instruction &find(Pc pc);
    const Instruction &link(const Instruction &instruction);
    const Instruction &unfetchable(Pc pc);
    bool fetch(uint64_t address, uint32_t &word);

    Hart &hart;
    uint64_t begin, places;
    bool runs_data = false;
    std::vector<const Instruction *> in_text;
    std::unordered_map<Pc, const Instruction *> elsewhere;
    // Outdated instructions may still be in the pipeline, until the next synchronisation.
    std::deque<Instruction> decoded, outdated, unfetchables;
    std::array<const Instruction *, 1024> plain_by_word{}; // code repeats itself
    size_t unfetchable_count = 0;
};

} // namespace rvmod
