#include "cores/minor/memory_queue.hpp"

namespace rvmod::minor {

namespace {
constexpr unsigned stores_drained_per_cycle = 2;
}

MemoryQueue::MemoryQueue(MemorySystem &caches, const Machine &machine)
    : memory(caches), shape(machine.minor), line_bytes(machine.line_bytes),
      accesses(shape.accesses_in_flight + 1), store_buffer(shape.store_buffer_entries)
{
}

void MemoryQueue::accept(uint64_t number, const Instruction &instruction, const Outcome &outcome,
                         const Context &context)
{
    waiting = &accesses.extend();
    *waiting = {number, {instruction, outcome.span, line_bytes}, instruction.kind, outcome.faulted};
    waiting_since = context.now;
    start_waiting(context);
}

// Sends one line, and returns whether the access is now wholly sent.
bool MemoryQueue::send(Access &access, Moment now)
{
    if (!memory.request(data_port, access.transfer.next_address(line_bytes),
                        access.kind != Kind::Load, access.number, now)) {
        refused = access.number;
        return false;
    }
    in_cache++;
    return access.transfer.note_sent();
}

void MemoryQueue::move_under_way()
{
    stores_under_way += waiting->kind != Kind::Load ? 1 : 0;
    under_way++;
    waiting = nullptr;
}

const Access *MemoryQueue::youngest_overlap(const Access &load) const
{
    for (size_t i = store_buffer.size(); i-- > 0;)
        if (store_buffer[i].transfer.overlaps(load.transfer))
            return &store_buffer[i];
    return nullptr;
}

void MemoryQueue::start_waiting(const Context &context)
{
    if (refused != 0 || under_way == shape.accesses_in_flight)
        return;
    Access &access = *waiting;
    access.done = access.skipped || access.number < context.first_fresh;
    if (access.done || access.kind == Kind::Store)
        return move_under_way();
    // A load does not look into stores that have yet to commit: it waits for all of them.
    if (access.kind == Kind::Load ? stores_under_way != 0 : access.number != context.oldest) {
        access.held_cycles = context.now + 1 - waiting_since;
    } else if (const Access *store = youngest_overlap(access)) {
        access.done = access.kind == Kind::Load && store->transfer.covers(access.transfer);
        access.held_cycles = access.done ? 0 : context.now + 1 - waiting_since;
        if (access.done)
            move_under_way();
    } else if (can_send() && send(access, edge_of(context.now))) {
        move_under_way();
    }
}

void MemoryQueue::drain_stores(Moment now)
{
    if (refused != 0)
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
        if (store.transfer.is_sent())
            continue;
        if (store.kind == Kind::Fence || !send(store, now))
            return;
        unsent_stores--;
        count++;
    }
}

void MemoryQueue::on_answer(const Reply &answer)
{
    in_cache--;
    for (size_t i = 0; i < accesses.size(); i++) {
        if (Access &access = accesses[i]; access.number == answer.token) {
            access.done = access.transfer.note_answer() || access.done;
            access.missed = access.missed || answer.missed;
            return;
        }
    }
    for (size_t i = 0; i < store_buffer.size(); i++)
        if (store_buffer[i].number == answer.token && store_buffer[i].transfer.note_answer())
            return store_buffer.erase(i);
}

void MemoryQueue::on_retry(Moment when)
{
    const uint64_t number = refused;
    refused = 0;
    if (waiting != nullptr && waiting->number == number && send(*waiting, when))
        move_under_way();
    for (size_t i = 0; i < store_buffer.size(); i++)
        if (store_buffer[i].number == number && send(store_buffer[i], when))
            unsent_stores--;
}

bool MemoryQueue::has_work() const
{
    return (unsent_stores != 0 || (waiting != nullptr && under_way < shape.accesses_in_flight)) &&
           can_send();
}

void MemoryQueue::commit()
{
    if (!oldest().done) {
        store_buffer.push(oldest());
        unsent_stores++;
    }
    discard();
}

void MemoryQueue::discard()
{
    stores_under_way -= oldest().kind != Kind::Load ? 1 : 0;
    under_way--;
    accesses.pop_front();
}

void MemoryQueue::commit_fence(uint64_t number)
{
    store_buffer.push({number, {}, Kind::Fence});
    unsent_stores++;
}

} // namespace rvmod::minor
