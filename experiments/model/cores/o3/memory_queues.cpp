#include "cores/o3/memory_queues.hpp"

#include <algorithm>

namespace rvmod::o3 {

namespace {

// Ordering is checked on 16-byte blocks, so neighbouring words conflict too.
constexpr unsigned order_block_shift = 4;

uint64_t token_of(Id id, bool is_store) { return 2 * id + (is_store ? 1 : 0); }

// Ids rise along a queue.
template <typename Queue> size_t place_of(const Queue &queue, Id id)
{
    size_t low = 0;
    for (size_t span = queue.size(); span > 0;) {
        const size_t half = span / 2;
        const bool is_later = queue[low + half].id < id;
        low += is_later ? half + 1 : 0;
        span = is_later ? span - half - 1 : half;
    }
    return low;
}

} // namespace

MemoryQueues::MemoryQueues(Window &instructions, Scheduler &issue_queue, Hart &program,
                           MemorySystem &caches, const O3Shape &o3_shape)
    : window(instructions), scheduler(issue_queue), hart(program), memory(caches), shape(o3_shape),
      loads(o3_shape.load_entries), stores(o3_shape.store_entries)
{
}

void MemoryQueues::add(Id id)
{
    const Instruction &instruction = window[id].instruction();
    (instruction.writes_memory() ? stores : loads)
        .push({id, 0, instruction.access_bytes, false, false});
}

MemoryQueues::Slot &MemoryQueues::execute(Ring<Slot> &queue, Id id)
{
    Slot &slot = queue[place_of(queue, id)];
    slot.address = hart.memory.physical(window[id].outcome.address);
    slot.executed = true;
    return slot;
}

bool MemoryQueues::execute_load(Id id, Cycle now)
{
    Slot &load = execute(loads, id);
    for (size_t i = place_of(stores, id); i-- > sent_stores;) {
        const Slot &store = stores[i];
        if (!store.executed || store.address >= load.address + load.size ||
            load.address >= store.address + store.size)
            continue;
        if (store.address <= load.address && load.address + load.size <= store.address + store.size)
            return true;
        // The store has only part of the value, so the load runs again once it has gone out.
        if (overlapping_loads.empty() ||
            id < *std::min_element(overlapping_loads.begin(), overlapping_loads.end()))
            overlapped_store = store.id;
        overlapping_loads.push_back(id);
        load.executed = false;
        return false;
    }
    cache_blocked = cache_blocked || !memory.request(data_port, load.address, false,
                                                     token_of(id, false), ticks(now));
    if (cache_blocked)
        refused_loads.push_back(id);
    return false;
}

Id MemoryQueues::execute_store(Id id)
{
    const Slot &store = execute(stores, id);
    const uint64_t first = store.address >> order_block_shift;
    const uint64_t last = (store.address + store.size - 1) >> order_block_shift;
    for (size_t i = place_of(loads, id); i < loads.size(); i++) {
        const Slot &load = loads[i];
        if (load.executed && load.address >> order_block_shift <= last &&
            (load.address + load.size - 1) >> order_block_shift >= first)
            return load.id;
    }
    return 0;
}

void MemoryQueues::commit_through(Id id)
{
    while (!loads.empty() && loads.front().id <= id)
        loads.pop_front();
    for (; committed_stores < stores.size() && stores[committed_stores].id <= id;
         committed_stores++)
        unwritten_stores++;
    changed = true;
}

void MemoryQueues::squash_after(Id id)
{
    loads.truncate(place_of(loads, id + 1));
    stores.truncate(place_of(stores, id + 1));
    overlapping_loads.erase(std::remove_if(overlapping_loads.begin(), overlapping_loads.end(),
                                           [&](Id load) { return load > id; }),
                            overlapping_loads.end());
}

void MemoryQueues::restart(std::vector<Id> &waiting)
{
    for (const Id id : waiting)
        if (window.is_live(id))
            scheduler.make_ready(id);
    waiting.clear();
}

bool MemoryQueues::send_next_store(Tick now)
{
    const Slot &store = stores[sent_stores];
    cache_blocked = !memory.request(data_port, store.address, true, token_of(store.id, true), now);
    if (cache_blocked)
        return false;
    if (store.id == overlapped_store)
        restart(overlapping_loads);
    sent_stores++;
    return true;
}

Id MemoryQueues::on_notice(const Notice &notice)
{
    const Id id = notice.token / 2;
    if (notice.is_retry) {
        cache_blocked = false;
        restart(refused_loads);
        return 0;
    }
    if (notice.token == token_of(id, false))
        return window.is_live(id) ? id : 0;
    stores[place_of(stores, id)].done = true;
    unwritten_stores--;
    for (; !stores.empty() && stores.front().done; stores.pop_front()) {
        sent_stores--;
        committed_stores--;
        changed = true;
    }
    return id >= window.oldest ? id : 0;
}

} // namespace rvmod::o3
