#include "cores/o3/rename.hpp"

#include <algorithm>

namespace rvmod::o3 {

namespace {
constexpr int architectural_registers = 33; // x0 to x31, and one for micro-operations
}

Rename::Rename(Window &instructions, Scheduler &issue_queue, MemoryQueues &memory_queues,
               Hart &hart, const O3Shape &shape)
    : window(instructions), scheduler(issue_queue), queues(memory_queues),
      speculation(hart, instructions), width(shape.width),
      free_registers(static_cast<int>(shape.integer_registers) - architectural_registers)
{
    known.free = {scheduler.free_entries, queues.free_loads(), queues.free_stores()};
    known.free_reorder = static_cast<int>(shape.reorder_entries);
}

void Rename::undo_after(Id kept)
{
    for (Id id = window.to_rename - 1; id > kept && id >= window.oldest; id--) {
        Entry &entry = window[id];
        if (entry.state.squashed)
            continue;
        speculation.undo(entry);
        scheduler.squash(entry);
        free_registers += entry.instruction().result_count;
    }
    queues.squash_after(kept);
}

unsigned Rename::rename_some(unsigned limit)
{
    unsigned count = 0;
    for (; count < limit && !after_serializing; count++) {
        Entry &entry = window[window.to_rename];
        const Instruction &instruction = entry.instruction();
        if (free_registers < instruction.result_count)
            break;
        if (instruction.is_memory()) {
            if (instruction.kind == Kind::Load ? known.free.loads <= undispatched.loads
                                               : known.free.stores <= undispatched.stores)
                break;
            undispatched.count_access(instruction);
        }
        entry.id = window.to_rename++;
        entry.state = {};
        entry.state.unmet = 1;
        entry.may_commit = not_yet;
        entry.first_waiter = nullptr;
        free_registers -= instruction.result_count;
        after_serializing = instruction.kind == Kind::Serializing;
        speculation.apply(entry);
    }
    undispatched.all += static_cast<int>(count);
    return count;
}

unsigned Rename::tick(unsigned decoded, const Redirect *redirect)
{
    const bool drained = known.is_empty && undispatched.all == 0;
    undispatched.all -= known.dispatched.all;
    undispatched.loads -= known.dispatched.loads;
    undispatched.stores -= known.dispatched.stores;
    unsigned count = 0;
    if (redirect != nullptr) {
        undo_after(redirect->after);
        input = {};
        stalls = false;
        // A serializing instruction on the wrong path holds nothing up once it is squashed.
        after_serializing = after_serializing && !window[window.to_rename - 1].state.squashed;
    } else {
        const int room = std::min(known.free_reorder, known.free.all) - undispatched.all;
        stalls =
            known.dispatch_stalls || room <= 0 ||
            (known.free.loads <= undispatched.loads && known.free.stores <= undispatched.stores);
        after_serializing = after_serializing && !drained;
        if (!stalls && input.available() != 0)
            count = rename_some(std::min(std::min(input.available(), width),
                                         std::min<unsigned>(room, window.room_to_rename())));
        input.finish_cycle(count);
        stalls = stalls || input.held != 0;
    }
    input.arriving = decoded;
    free_registers += known.freed_registers;
    return count;
}

} // namespace rvmod::o3
