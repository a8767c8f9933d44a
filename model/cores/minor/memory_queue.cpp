#include "cores/minor/memory_queue.hpp"

namespace rvmod::minor {

namespace {
constexpr unsigned stores_drained_per_cycle = 2;
}

MemoryQueue::MemoryQueue(MemorySystem &caches, const MinorShape &minor_shape)
    : memory(caches), shape(minor_shape), under_way(minor_shape.accesses_in_flight),
      store_buffer(minor_shape.store_buffer_entries)
{
}

void MemoryQueue::accept(const Access &access, const Context &context)
{
    waiting = access;
    start_waiting(context);
}

bool MemoryQueue::send(Access &access, Tick now)
{
    access.sent =
        memory.request(data_port, access.address, access.kind != Kind::Load, access.number, now);
    if (access.sent)
        in_cache++;
    else
        refused = access.number;
    return access.sent;
}

void MemoryQueue::move_under_way()
{
    if (!waiting)
        return;
    stores_under_way += waiting->kind != Kind::Load ? 1 : 0;
    under_way.push(*waiting);
    waiting.reset();
}

const Access *MemoryQueue::youngest_overlap(const Access &load) const
{
    for (size_t i = store_buffer.size(); i-- > 0;) {
        const Access &store = store_buffer[i];
        if (store.address < load.address + load.size && load.address < store.address + store.size)
            return &store;
    }
    return nullptr;
}

void MemoryQueue::start_waiting(const Context &context)
{
    if (!waiting || refused || under_way.size() == shape.accesses_in_flight)
        return;
    Access &access = *waiting;
    access.done = access.skipped || access.stream != context.stream;
    if (access.done || access.kind == Kind::Store)
        return move_under_way();
    // A load does not look into stores that have yet to commit: it waits for all of them.
    if (access.kind == Kind::Load ? stores_under_way != 0 : access.number != context.oldest)
        return;
    if (const Access *store = youngest_overlap(access)) {
        access.done = access.kind == Kind::Load && store->address <= access.address &&
                      access.address + access.size <= store->address + store->size;
        if (access.done)
            move_under_way();
    } else if (can_send() && send(access, context.now)) {
        move_under_way();
    }
}

void MemoryQueue::drain_stores(Tick now)
{
    if (refused)
        return;
    for (; !store_buffer.empty() && store_buffer.front().kind == Kind::Fence;
         store_buffer.pop_front()) {
        lift_fence(store_buffer.front().number);
        unsent_stores--;
    }
    unsigned count = 0;
    for (size_t i = 0; i < store_buffer.size() && count < stores_drained_per_cycle && can_send();
         i++) {
        Access &store = store_buffer[i];
        if (store.kind == Kind::Fence)
            return;
        if (!store.sent && send(store, now)) {
            unsent_stores--;
            count++;
        }
    }
}

void MemoryQueue::on_notice(const Notice &notice)
{
    const uint64_t number = notice.is_retry ? refused.value_or(0) : notice.token;
    if (notice.is_retry)
        refused.reset();
    else
        in_cache--;

    if (waiting && waiting->number == number && send(*waiting, notice.when))
        return move_under_way();
    for (size_t i = 0; i < under_way.size(); i++) {
        if (under_way[i].number == number) {
            under_way[i].done = true;
            under_way[i].missed = notice.missed;
            return;
        }
    }
    for (size_t i = 0; i < store_buffer.size(); i++) {
        if (store_buffer[i].number != number)
            continue;
        if (!notice.is_retry)
            store_buffer.erase(i);
        else if (send(store_buffer[i], notice.when))
            unsent_stores--;
        return;
    }
}

bool MemoryQueue::has_work() const
{
    return can_send() &&
           (unsent_stores != 0 || (waiting && under_way.size() < shape.accesses_in_flight));
}

void MemoryQueue::commit()
{
    if (!under_way.front().done) {
        store_buffer.push(under_way.front());
        unsent_stores++;
    }
    discard();
}

void MemoryQueue::discard()
{
    stores_under_way -= under_way.front().kind != Kind::Load ? 1 : 0;
    under_way.pop_front();
}

void MemoryQueue::commit_fence(uint64_t number)
{
    Access marker;
    marker.number = number;
    marker.kind = Kind::Fence;
    store_buffer.push(marker);
    unsent_stores++;
}

} // namespace rvmod::minor
