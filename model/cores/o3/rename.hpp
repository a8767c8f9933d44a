#pragma once

#include "cores/o3/front_end.hpp"
#include "cores/o3/memory_queues.hpp"
#include "cores/o3/speculation.hpp"

namespace rvmod::o3 {

// Counts of instructions, or of free places for them.
struct Tally {
    int all = 0, loads = 0, stores = 0;

    void count_access(const Instruction &access) { (access.kind == Kind::Load ? loads : stores)++; }
};

// The rename stage. It learns of free places late, so it subtracts what it has sent since.
class Rename {
  public:
    // What the later stages have told it, as of the previous cycle.
    struct Knowledge {
        Tally free, dispatched;
        int free_reorder = 0, freed_registers = 0;
        bool is_empty = true, dispatch_stalls = false;
    };

    Rename(Window &window, Scheduler &scheduler, MemoryQueues &queues, Hart &hart,
           const O3Shape &shape);

    // Returns how many instructions were renamed. `redirect` may be null.
    unsigned tick(unsigned decoded, const Redirect *redirect);
    void undo_after(Id kept);

    Knowledge known;
    bool stalls = false;

  private:
    unsigned rename_some(unsigned limit);

    Window &window;
    Scheduler &scheduler;
    MemoryQueues &queues;
    Speculation speculation;
    unsigned width;
    StageInput input;
    Tally undispatched;
    int free_registers;
    bool after_serializing = false;
};

} // namespace rvmod::o3
