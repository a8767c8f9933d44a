#include "cores/o3/memory_queues.hpp"

#include <algorithm>

namespace rvmod::o3 {

namespace {

// Ordering is checked on 16-byte blocks, so neighbouring words conflict too.
constexpr unsigned order_block_shift = 4;

// A load's token holds its Id, and a store's its place in the queue.
uint64_t token_of(uint64_t number, bool is_store) { return 2 * number + (is_store ? 1 : 0); }

} // namespace

MemoryQueues::MemoryQueues(Window &instructions, Scheduler &issue_queue, MemorySystem &caches,
                           const O3Shape &o3_shape)
    : window(instructions), scheduler(issue_queue), memory(caches),
      shape(o3_shape), loads{Circle<Slot>(o3_shape.load_entries)}, stores{Circle<Slot>(
                                                                       o3_shape.store_entries)}
{
}

void MemoryQueues::add(Entry &entry)
{
    entry.loads_before = loads.tail;
    entry.stores_before = stores.tail;
    Queue &queue = entry.instruction().kind == Kind::Load ? loads : stores;
    queue.slots[queue.tail++] = {entry.id, entry.outcome.physical, entry.instruction().access_bytes,
                                 false, false};
}

bool MemoryQueues::execute_load(const Entry &entry, Cycle now)
{
    const Id id = entry.id;
    Slot &load = loads.slots[entry.loads_before];
    load.executed = true;
    for (size_t place = entry.stores_before; place-- > sent_stores;) {
        const Slot &store = stores.slots[place];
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

Id MemoryQueues::execute_store(const Entry &entry)
{
    Slot &store = stores.slots[entry.stores_before];
    store.executed = true;
    const uint64_t first = store.address >> order_block_shift;
    const uint64_t last = (store.address + store.size - 1) >> order_block_shift;
    for (size_t place = entry.loads_before; place < loads.tail; place++) {
        const Slot &load = loads.slots[place];
        if (load.executed && load.address >> order_block_shift <= last &&
            (load.address + load.size - 1) >> order_block_shift >= first)
            return load.id;
    }
    return 0;
}

void MemoryQueues::commit_through(Id id)
{
    while (loads.size() != 0 && loads.slots[loads.head].id <= id)
        loads.head++;
    for (; committed_stores < stores.tail && stores.slots[committed_stores].id <= id;
         committed_stores++)
        unwritten_stores++;
    changed = true;
}

void MemoryQueues::squash_after(Id id)
{
    loads.drop_after(id);
    stores.drop_after(id);
    overlapping_loads.erase(std::remove_if(overlapping_loads.begin(), overlapping_loads.end(),
                                           [&](Id load) { return load > id; }),
                            overlapping_loads.end());
}

void MemoryQueues::restart(std::vector<Id> &waiting)
{
    for (const Id id : waiting)
        if (window.is_live(id))
            scheduler.make_ready(window[id]);
    waiting.clear();
}

bool MemoryQueues::send_next_store(Tick now)
{
    const Slot &store = stores.slots[sent_stores];
    cache_blocked =
        !memory.request(data_port, store.address, true, token_of(sent_stores, true), now);
    if (cache_blocked)
        return false;
    if (store.id == overlapped_store)
        restart(overlapping_loads);
    sent_stores++;
    return true;
}

Id MemoryQueues::on_notice(const Notice &notice)
{
    const uint64_t number = notice.token / 2;
    if (notice.is_retry) {
        cache_blocked = false;
        restart(refused_loads);
        return 0;
    }
    if (notice.token == token_of(number, false))
        return window.is_live(number) ? number : 0;
    Slot &store = stores.slots[number];
    store.done = true;
    unwritten_stores--;
    for (; stores.size() != 0 && stores.slots[stores.head].done; stores.head++)
        changed = true;
    return store.id >= window.oldest ? store.id : 0;
}

} // namespace rvmod::o3
