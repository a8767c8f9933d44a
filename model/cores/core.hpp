#pragma once

#include "cores/explainer.hpp"
#include "error.hpp"
#include "isa/hart.hpp"

namespace rvmod {

// Each runs the program to its exit and returns the cycles that took. They throw ProgramFault
// if the program faults or is still running at `limit`. `explainer` may be null.
Cycle run_on_minor(Hart &hart, const Machine &machine, Cycle limit, Explainer *explainer);
Cycle run_on_o3(Hart &hart, const Machine &machine, Cycle limit, Explainer *explainer);

inline ProgramFault endless(Cycle limit, uint64_t pc)
{
    return ProgramFault{"still running at " + hex(pc) + " after " + std::to_string(limit) +
                        " cycles; is it an endless loop?"};
}

} // namespace rvmod
