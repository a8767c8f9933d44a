#ifndef RVMOD_GEM5_MARK_INST_HH
#define RVMOD_GEM5_MARK_INST_HH

#include <set>
#include <string>

#include "cpu/base.hh"
#include "mem/se_translating_port_proxy.hh"
#include "rvmod/described_inst.hh"

namespace gem5::rvmod {

// The beginning or the end of a region. Its flags are those of rdcycle.
class MarkInst : public RiscvISA::RiscvStaticInst {
  public:
    MarkInst(RiscvISA::ExtMachInst encoded, bool isBeginning, bool pausesFirst)
        : RiscvStaticInst(isBeginning ? "rvmod_begin" : "rvmod_end", encoded, No_OpClass),
          begins(isBeginning), pauses(pausesFirst)
    {
        setRegIdxArrays(reinterpret_cast<RegIdArrayPtr>(&MarkInst::sources), nullptr);
        setSrcRegIdx(_numSrcRegs++, integerRegister(encoded.instBits, RVMOD_RS1));
        flags[IsInteger] = flags[IsSerializeAfter] = flags[IsNonSpeculative] = true;
    }

    Fault execute(ExecContext *context, trace::InstRecord * /*record*/) const override
    {
        static bool hasPaused = false;
        if (pauses && !std::exchange(hasPaused, true))
            return std::make_shared<Pause>("rvmod first mark");
        ThreadContext *thread = context->tcBase();
        const SETranslatingPortProxy memory(thread);
        const Addr name = context->getRegOperand(this, 0);
        const auto byteAt = [&](size_t offset) {
            uint8_t byte = 0;
            return memory.tryReadBlob(name + offset, &byte, 1) ? int{byte} : -1;
        };
        try {
            runReport.regions.mark(begins, byteAt, context->pcState().instAddr(),
                                   thread->getCpuPtr()->curCycle(), retired(thread->getCpuPtr()));
        } catch (const ::rvmod::BadMark &error) {
            return std::make_shared<Stop>(error.what());
        }
        return NoFault;
    }

    std::string generateDisassembly(Addr /*pc*/,
                                    const loader::SymbolTable * /*symbols*/) const override
    {
        return mnemonic;
    }

  private:
    // A region may begin on one CPU and end on another, which counts from zero.
    static uint64_t retired(const BaseCPU *current)
    {
        static std::set<const BaseCPU *> cpus;
        cpus.insert(current);
        uint64_t count = 0;
        for (const BaseCPU *cpu : cpus)
            count += cpu->totalInsts();
        return count;
    }

    const bool begins, pauses;
    RegId sources[1];
};

} // namespace gem5::rvmod

#endif
