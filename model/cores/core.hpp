#pragma once

#include <string>

#include "cores/explainer.hpp"

namespace rvmod {

struct Ending {
    enum Stop : uint8_t { Exit, Limit, Fault } stop = Exit;
    Cycle cycles = 0;
    std::string message;
};

// Each runs the program from `hart.start` until it exits, faults or reaches `limit` cycles.
// `explainer` may be null.
Ending run_on_minor(Hart &hart, Cycle limit, Explainer *explainer);
Ending run_on_o3(Hart &hart, Cycle limit, Explainer *explainer);

// Runs without time, and leaves `hart.start` at the first region's mark. Any ending but `Exit`
// means that it did not get there within `limit` instructions.
Ending fast_forward(Hart &hart, uint64_t limit);

inline std::string still_running(uint64_t address, uint64_t count, const char *of_what)
{
    return "still running at " + hex(address) + " after " + std::to_string(count) + " " + of_what +
           "; is it an endless loop?";
}

// `work` returns if the program exits or the limit is reached, and throws on a fault.
template <typename Work> Ending ending_of(Work work)
{
    try {
        work();
        return {};
    } catch (const BadInput &) {
        throw;
    } catch (const std::runtime_error &fault) {
        return {Ending::Fault, 0, fault.what()};
    }
}

// A core has run(limit), now(), and last_address() of its latest commit.
template <typename Core>
Ending run_to_end(Core &core, Hart &hart, Cycle limit, Explainer *explainer)
{
    Ending ending = ending_of([&] { core.run(limit); });
    if (ending.stop == Ending::Exit && !hart.system.exit_status)
        ending = {Ending::Limit, 0, still_running(core.last_address(), limit, "cycles")};
    ending.cycles = core.now();
    if (explainer != nullptr)
        explainer->finish(core.last_address(), ending.cycles);
    return ending;
}

} // namespace rvmod
