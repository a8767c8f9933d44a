#include "cores/o3/memory_queues.hpp"

#include <algorithm>

namespace rvmod::o3 {

namespace {

constexpr unsigned word_bytes = 8;

// A load's token holds its Id, and a store's its place in the queue.
uint64_t token_of(uint64_t number, bool is_store) { return 2 * number + (is_store ? 1 : 0); }

} // namespace

MemoryQueues::MemoryQueues(Window &instructions, Scheduler &issue_queue, MemorySystem &caches,
                           const Machine &machine)
    : window(instructions), scheduler(issue_queue), memory(caches), shape(machine.o3),
      line_bytes(machine.line_bytes), loads(shape.load_entries), stores(shape.store_entries),
      load_reach(std::max(shape.ordering_bytes, word_bytes)), store_reach(word_bytes)
{
}

void MemoryQueues::add(Entry &entry)
{
    entry.loads_before = loads.tail;
    entry.stores_before = stores.tail;
    Queue &queue = entry.instruction->kind == Kind::Load ? loads : stores;
    queue.free--;
    queue.slots[queue.tail++] = {
        entry.id, {*entry.instruction, entry.outcome.span, line_bytes}, false, false};
}

const MemoryQueues::Slot *MemoryQueues::youngest_overlap(const Entry &load,
                                                         const Transfer &wanted) const
{
    if (load.stores_before <= sent_stores)
        return nullptr;
    for (size_t place = std::min(load.stores_before, store_reach.end_for(wanted));
         place-- > sent_stores;)
        if (const Slot &store = stores.slots[place];
            store.executed && store.transfer.overlaps(wanted))
            return &store;
    return nullptr;
}

// The store has only part of the value, so the load runs again once it has gone out.
[[gnu::noinline]] void MemoryQueues::wait_for_write(Entry &load, Id store)
{
    if (overlapping_loads.empty() ||
        load.id < *std::min_element(overlapping_loads.begin(), overlapping_loads.end()))
        overlapped_store = store;
    overlapping_loads.push_back(load.id);
    loads.slots[load.loads_before].executed = false;
    load.state.ordered = true;
}

bool MemoryQueues::execute_load(Entry &entry, Cycle now)
{
    const Id id = entry.id;
    Slot &load = loads.slots[entry.loads_before];
    load.executed = true;
    load_reach.note(load.transfer, entry.loads_before);
    if (const Slot *store = youngest_overlap(entry, load.transfer)) {
        if (store->transfer.covers(load.transfer))
            return true;
        wait_for_write(entry, store->id);
        return false;
    }
    do
        cache_blocked =
            cache_blocked || !memory.request(data_port, load.transfer.next_address(line_bytes),
                                             false, token_of(id, false), edge_of(now));
    while (!cache_blocked && !load.transfer.note_sent());
    if (cache_blocked)
        refused_loads.push_back(id);
    return false;
}

// Ordering is checked on aligned blocks, so neighbouring words can conflict too.
Id MemoryQueues::execute_store(const Entry &entry)
{
    Slot &store = stores.slots[entry.stores_before];
    store.executed = true;
    store_reach.note(store.transfer, entry.stores_before);
    const uint64_t first = store.transfer.begin() & ~uint64_t{shape.ordering_bytes - 1};
    const uint64_t last = (store.transfer.end() - 1) | (shape.ordering_bytes - 1);
    const size_t end = std::min(loads.tail, load_reach.end_for(store.transfer));
    for (size_t place = entry.loads_before; place < end; place++) {
        const Slot &load = loads.slots[place];
        if (load.executed && load.transfer.begin() <= last && load.transfer.end() > first)
            return load.id;
    }
    return 0;
}

void MemoryQueues::commit_through(Id id)
{
    while (!loads.empty() && loads.slots[loads.head].id <= id)
        loads.pop_front();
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

[[gnu::noinline]] void MemoryQueues::restart(std::vector<Id> &waiting)
{
    for (const Id id : waiting)
        if (window.handle(id).is_pending())
            scheduler.make_ready(window[id]);
    waiting.clear();
}

void MemoryQueues::send_next_store(Moment now)
{
    Slot &store = stores.slots[sent_stores];
    cache_blocked = !memory.request(data_port, store.transfer.next_address(line_bytes), true,
                                    token_of(sent_stores, true), now);
    if (cache_blocked || !store.transfer.note_sent())
        return;
    if (store.id == overlapped_store)
        restart(overlapping_loads);
    sent_stores++;
}

void MemoryQueues::on_retry()
{
    cache_blocked = false;
    restart(refused_loads);
}

Entry *MemoryQueues::on_answer(const Reply &answer)
{
    const uint64_t number = answer.token / 2;
    if (answer.token == token_of(number, false)) {
        Entry &load = window[number];
        if (load.pending != number)
            return nullptr;
        load.state.missed = load.state.missed || answer.missed;
        return loads.slots[load.loads_before].transfer.note_answer() ? &load : nullptr;
    }
    Slot &store = stores.slots[number];
    if (!store.transfer.note_answer())
        return nullptr;
    store.done = true;
    unwritten_stores--;
    for (; !stores.empty() && stores.slots[stores.head].done; stores.pop_front())
        changed = true;
    if (store.id < window.oldest)
        return nullptr;
    window[store.id].state.missed = answer.missed;
    return &window[store.id];
}

} // namespace rvmod::o3
