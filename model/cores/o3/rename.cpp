#include "cores/o3/rename.hpp"

#include <algorithm>

namespace rvmod::o3 {

template <bool is_plain> bool Rename::rename_one(Pipeline &core, Entry &entry, Id id)
{
    const Instruction &instruction = *entry.instruction;
    const bool is_memory = !is_plain && instruction.unit == memory_unit;
    if (is_memory && (instruction.kind == Kind::Load ? core.free.loads <= undispatched.loads
                                                     : core.free.stores <= undispatched.stores))
        return false;
    if (!core.free_registers.take(instruction.result_counts))
        return false;
    entry.id = entry.pending = id;
    entry.state = fresh;
    entry.may_commit = not_yet;
    entry.first_waiter = nullptr;
    if (is_memory)
        undispatched.count_access(instruction);
    if (!is_plain) {
        after_serializing = instruction.runs_alone();
        entry.state.oddities |= instruction.is_last ? 0 : Entry::has_more_parts;
    }
    core.speculation.apply<is_plain>(core.hart, core.window, entry, instruction, id);
    return true;
}

unsigned Rename::rename_some(Pipeline &core, unsigned limit)
{
    const Id first = core.window.to_rename;
    Id id = first;
    for (Entry *entry = &core.window[id]; id != first + limit; entry = entry->next, id++) {
        if (entry->instruction->is_plain) {
            if (!rename_one<true>(core, *entry, id))
                break;
        } else if (!rename_one<false>(core, *entry, id)) {
            break;
        } else if (after_serializing) {
            id++;
            break;
        }
    }
    core.window.to_rename = id;
    undispatched.all += static_cast<int>(id - first);
    return id - first;
}

unsigned Rename::tick(Pipeline &core, unsigned decoded)
{
    if (after_serializing && core.is_empty && undispatched.all == 0 && !core.redirecting)
        after_serializing = false;
    undispatched.all -= core.dispatched.all;
    undispatched.loads -= core.dispatched.loads;
    undispatched.stores -= core.dispatched.stores;
    unsigned count = 0;
    if (core.redirecting) {
        core.undo_after(core.redirect.after);
        input = {0, decoded};
        core.rename_stalls = false;
        // A serializing instruction on the wrong path holds nothing up once it is squashed.
        after_serializing =
            after_serializing && !core.window[core.window.to_rename - 1].is(Entry::squashed);
    } else {
        const int room = std::min(core.free_reorder, core.free.all) - undispatched.all;
        const bool stalls =
            core.dispatch_stalls || room <= 0 ||
            (core.free.loads <= undispatched.loads && core.free.stores <= undispatched.stores);
        if (!stalls && input.available() != 0 && !after_serializing)
            count =
                rename_some(core, std::min(std::min(input.available(), core.shape.width),
                                           std::min<unsigned>(room, core.window.room_to_rename())));
        input.finish_cycle(count, decoded);
        core.rename_stalls = stalls || input.held != 0;
    }
    core.free_registers += core.freed_registers;
    return count;
}

} // namespace rvmod::o3
