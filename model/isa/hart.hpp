#pragma once

#include <array>
#include <deque>
#include <vector>

#include "isa/arithmetic.hpp"
#include "isa/decoder.hpp"
#include "os/address_space.hpp"
#include "os/elf_loader.hpp"
#include "os/linux.hpp"

namespace rvmod {

struct Outcome {
    uint64_t next_pc;
    uint64_t address, physical; // of a memory access
    uint64_t overwritten;       // by a store
    bool faulted;               // then nothing has changed
};

// The program's state and what each instruction does to it, with no notion of time.
class Hart {
  public:
    Hart(const std::vector<uint8_t> &elf, const Settings &settings,
         std::vector<AddedInstruction> added);

    const Instruction &instruction_at(uint64_t pc)
    {
        const uint64_t index = (pc - image.code_begin) / 2;
        if (index >= code_places)
            return unfetchable;
        return decoded_at[index] != nullptr ? *decoded_at[index] : decode_at(pc);
    }

    // Does nothing for a serializing instruction, which must wait for execute_serializing.
    [[gnu::always_inline]] void execute(const Instruction &instruction, uint64_t pc,
                                        Outcome &outcome)
    {
        const uint64_t a = registers[instruction.rs1];
        const uint64_t b = registers[instruction.rs2];
        const int64_t immediate = instruction.immediate;
        uint64_t &result = registers[instruction.rd];
        outcome.next_pc = pc + instruction.size;
        outcome.faulted = false;
        if (instruction.kind == Kind::Compute) {
            if (instruction.op == Op::Added)
                execute_added(instruction);
            else if (instruction.op == Op::Auipc)
                result = pc + immediate;
            else
                result = arithmetic::compute(instruction.op, a, b + immediate);
        } else if (instruction.is_memory()) {
            outcome.address = a + immediate;
            access_memory(instruction, outcome);
        } else if (instruction.kind == Kind::Branch) {
            if (arithmetic::branch_taken(instruction.op, a, b))
                outcome.next_pc = pc + immediate;
        } else if (instruction.is_control()) {
            result = outcome.next_pc;
            outcome.next_pc =
                ((instruction.kind == Kind::Jump ? pc : a) + immediate) & ~uint64_t{1};
        } else {
            outcome.faulted = instruction.kind == Kind::Invalid;
        }
    }

    void execute_serializing(const Instruction &instruction, uint64_t pc, Cycle now);

    // Returns if the instruction only touched a fresh page and can run again; else throws.
    void handle_fault(const Instruction &instruction, uint64_t pc, uint64_t address);

    void undo_store(const Instruction &instruction, const Outcome &outcome)
    {
        memory.write(outcome.address, &outcome.overwritten, instruction.access_bytes);
    }

    void write_summary(std::ostream &out) const { system.write_summary(out); }
    uint64_t entry() const { return image.entry; }
    std::optional<int> exit_status() const { return system.exit_status; }

    AddressSpace memory;
    std::array<uint64_t, register_count> registers{};
    uint64_t retired = 0;

  private:
    const Instruction &decode_at(uint64_t pc);
    void execute_added(const Instruction &instruction);
    void access_memory(const Instruction &instruction, Outcome &outcome);
    void access_csr(const Instruction &instruction, uint64_t pc, Cycle now);

    Image image;
    Linux system;
    std::vector<AddedInstruction> added;
    std::deque<Instruction> decoded;
    uint64_t code_places;
    std::vector<const Instruction *> decoded_at;
    Instruction unfetchable;
    uint64_t float_control = 0;
    std::optional<uint64_t> reservation;
};

} // namespace rvmod
