#ifndef RVMOD_GEM5_DESCRIBED_INST_HH
#define RVMOD_GEM5_DESCRIBED_INST_HH

#include <string>

#include "arch/riscv/insts/static_inst.hh"
#include "arch/riscv/regs/int.hh"
#include "rvmod/instruction_table.h"

namespace gem5::rvmod {

// One entry of the instruction table, bound to its registers. State registers are extra integer
// registers, so Minor's scoreboard and O3's renaming track them like any other.
class DescribedInst : public RiscvISA::RiscvStaticInst {
  public:
    DescribedInst(const rvmod_instruction &described, RiscvISA::ExtMachInst encoded,
                  OpClass unitClass)
        : RiscvStaticInst(described.name, encoded, unitClass), entry(described)
    {
        setRegIdxArrays(reinterpret_cast<RegIdArrayPtr>(&DescribedInst::sources),
                        reinterpret_cast<RegIdArrayPtr>(&DescribedInst::results));
        flags[IsInteger] = true;
        for (unsigned operand = 0; operand < RVMOD_OPERANDS; operand++) {
            if (holds(entry.reads, operand))
                setSrcRegIdx(_numSrcRegs++, registerOf(operand));
            if (holds(entry.writes, operand))
                setDestRegIdx(_numDestRegs++, registerOf(operand));
        }
        _numTypedDestRegs[IntRegClass] = _numDestRegs;
    }

    Fault execute(ExecContext *context, trace::InstRecord * /*record*/) const override
    {
        uint64_t values[RVMOD_OPERANDS] = {};
        for (unsigned operand = 0, source = 0; operand < RVMOD_OPERANDS; operand++)
            if (holds(entry.reads, operand))
                values[operand] = context->getRegOperand(this, source++);
        entry.execute(values);
        for (unsigned operand = 0, result = 0; operand < RVMOD_OPERANDS; operand++)
            if (holds(entry.writes, operand))
                context->setRegOperand(this, result++, values[operand]);
        return NoFault;
    }

    std::string generateDisassembly(Addr /*pc*/,
                                    const loader::SymbolTable * /*symbols*/) const override
    {
        std::string text = entry.name;
        const char *separator = " ";
        for (unsigned operand = 0; operand < RVMOD_STATE0; operand++) {
            if (holds(entry.reads | entry.writes, operand)) {
                const unsigned number = rvmod_operand_register(machInst.instBits, operand);
                text += separator + RiscvISA::int_reg::RegNames[number];
                separator = ", ";
            }
        }
        return text;
    }

  private:
    static_assert(RiscvISA::int_reg::_RvmodLastStateIdx - RiscvISA::int_reg::_RvmodFirstStateIdx ==
                  RVMOD_STATE_REGISTERS - 1);

    static bool holds(uint32_t set, unsigned operand) { return ((set >> operand) & 1U) != 0; }

    RegId registerOf(unsigned operand) const
    {
        if (operand >= RVMOD_STATE0)
            return RiscvISA::intRegClass[RiscvISA::int_reg::_RvmodFirstStateIdx + operand -
                                         RVMOD_STATE0];
        const unsigned number = rvmod_operand_register(machInst.instBits, operand);
        // gem5 spells x0 as the invalid register, which reads as zero and has no dependences.
        return number == 0 ? RegId() : RiscvISA::intRegClass[number];
    }

    const rvmod_instruction &entry;
    RegId sources[RVMOD_OPERANDS];
    RegId results[RVMOD_OPERANDS];
};

} // namespace gem5::rvmod

#endif
