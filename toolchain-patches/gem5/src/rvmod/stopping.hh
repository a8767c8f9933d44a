#ifndef RVMOD_GEM5_STOPPING_HH
#define RVMOD_GEM5_STOPPING_HH

#include <string>
#include <utility>

#include "rvmod/run_report.hpp"
#include "sim/faults.hh"
#include "sim/sim_exit.hh"

namespace gem5::rvmod {

// One for the process, so that it outlasts a change of CPU.
inline ::rvmod::RunReport runReport;

// Leaves the simulation loop with the instruction still to be run. As a fault, it acts only
// when the instruction commits, and never on a wrong path.
class Pause : public FaultBase {
  public:
    explicit Pause(FaultName exitCause) : cause(exitCause) {}

    FaultName name() const override { return cause; }
    void invoke(ThreadContext * /*thread*/, const StaticInstPtr & /*inst*/) override
    {
        exitSimLoop(cause);
    }

  private:
    FaultName cause;
};

class Stop : public Pause {
  public:
    explicit Stop(std::string why) : Pause("rvmod stopped the run"), reason(std::move(why)) {}

    void invoke(ThreadContext *thread, const StaticInstPtr &inst) override
    {
        runReport.stopped = reason;
        Pause::invoke(thread, inst);
    }

  private:
    std::string reason;
};

} // namespace gem5::rvmod

#endif
