#pragma once

#include "cores/o3/pipeline.hpp"

namespace rvmod::o3 {

// The rename stage. It learns of free places late, so it subtracts what it has sent since.
class Rename {
  public:
    // Takes what decode passed, and returns how many instructions were renamed.
    unsigned tick(Pipeline &core, unsigned decoded);

  private:
    unsigned rename_some(Pipeline &core, unsigned limit);

    StageInput input;
    Tally undispatched;
    bool after_serializing = false;
};

} // namespace rvmod::o3
