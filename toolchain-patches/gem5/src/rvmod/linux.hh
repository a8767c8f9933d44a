#ifndef RVMOD_GEM5_LINUX_HH
#define RVMOD_GEM5_LINUX_HH

#include <memory>

#include "arch/riscv/linux/se_workload.hh"
#include "params/RvmodLinux.hh"
#include "rvmod/system_calls.hpp"

namespace gem5::rvmod {

// Answers system calls with the cycle model's library, so that a program takes the same path
// on both, owes nothing to the host, and writes only in its scratch folder.
class Linux : public RiscvISA::EmuLinux, private ::rvmod::Guest {
  public:
    explicit Linux(const RvmodLinuxParams &params) : RiscvISA::EmuLinux(params), settings(params) {}

    void syscall(ThreadContext *caller) override;

  private:
    bool read(uint64_t address, void *out, uint64_t size) override;
    bool write(uint64_t address, const void *in, uint64_t size) override;
    void reserve(uint64_t begin, uint64_t size) override;
    void release(uint64_t begin, uint64_t size) override;

    bool touch(uint64_t address, uint64_t size);
    void open();

    const RvmodLinuxParams &settings;
    ThreadContext *context = nullptr;
    std::unique_ptr<::rvmod::SystemCalls> calls;
};

} // namespace gem5::rvmod

#endif
