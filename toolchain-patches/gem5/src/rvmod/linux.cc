#include "rvmod/linux.hh"

#include <dlfcn.h>

#include <array>

#include "arch/riscv/page_size.hh"
#include "arch/riscv/regs/int.hh"
#include "base/logging.hh"
#include "cpu/base.hh"
#include "cpu/thread_context.hh"
#include "mem/page_table.hh"
#include "mem/se_translating_port_proxy.hh"
#include "sim/mem_state.hh"
#include "sim/process.hh"
#include "sim/sim_exit.hh"

namespace gem5::rvmod {

namespace {
constexpr uint64_t mappingBytes = uint64_t{1} << 60, ecallBytes = 4;
}

// Gives frames to the pages that are reserved but have not been used yet.
bool Linux::touch(uint64_t address, uint64_t size)
{
    Process *process = context->getProcessPtr();
    if (address + size < address)
        return false;
    for (uint64_t at = address; at < address + size; at = (at | (RiscvISA::PageBytes - 1)) + 1)
        if (process->pTable->lookup(at) == nullptr && !process->fixupFault(at))
            return false;
    return true;
}

bool Linux::read(uint64_t address, void *out, uint64_t size)
{
    return touch(address, size) && SETranslatingPortProxy(context).tryReadBlob(address, out, size);
}

bool Linux::write(uint64_t address, const void *in, uint64_t size)
{
    return touch(address, size) && SETranslatingPortProxy(context).tryWriteBlob(address, in, size);
}

void Linux::reserve(uint64_t begin, uint64_t size)
{
    context->getProcessPtr()->memState->mapRegion(begin, size, "anon");
}

void Linux::release(uint64_t begin, uint64_t size)
{
    context->getProcessPtr()->memState->unmapRegion(begin, size);
}

void Linux::open()
{
    void *library = dlopen(settings.library.c_str(), RTLD_NOW | RTLD_LOCAL);
    fatal_if(library == nullptr, "rvmod: cannot load %s: %s", settings.library, dlerror());
    auto *start = reinterpret_cast<::rvmod::OpenSystemCalls *>(
        dlsym(library, ::rvmod::open_system_calls_symbol));
    fatal_if(start == nullptr,
             "rvmod: another release of rvmod patched this gem5; patch and build it again");
    const MemState &memory = *context->getProcessPtr()->memState;
    const ::rvmod::Layout layout = {memory.getBrkPoint(), memory.getMmapEnd(),
                                    memory.getMmapEnd() + mappingBytes};
    calls.reset(start(*this, layout, settings.process.c_str(), settings.output, settings.errors));
}

void Linux::syscall(ThreadContext *caller)
{
    context = caller;
    if (!calls)
        open();
    std::array<uint64_t, 6> arguments{};
    for (size_t i = 0; i < arguments.size(); i++)
        arguments[i] = context->getReg(RiscvISA::ArgumentRegs[i]);
    const ::rvmod::Answer answer =
        calls->call(context->getReg(RiscvISA::SyscallNumReg), arguments.data(),
                    context->pcState().instAddr() - ecallBytes, context->getCpuPtr()->curCycle());
    if (answer.kind == ::rvmod::Answer::Returns)
        context->setReg(RiscvISA::ReturnValueReg, answer.value);
    else if (answer.kind == ::rvmod::Answer::Exits)
        RiscvISA::EmuLinux::syscall(context);
    else
        exitSimLoop(answer.message, settings.stopCode);
}

} // namespace gem5::rvmod
