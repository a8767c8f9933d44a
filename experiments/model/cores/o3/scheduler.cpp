#include "cores/o3/scheduler.hpp"

#include <algorithm>

namespace rvmod::o3 {

namespace {
constexpr unsigned links_per_id = 16;
}

Scheduler::Scheduler(Window &instructions, StoreSets &sets, const Machine &machine)
    : free_entries(static_cast<int>(machine.o3.issue_entries)), window(instructions),
      store_sets(sets), width(machine.o3.width)
{
    std::vector<UnitShape> shapes = machine.units;
    shapes.push_back({"memory", machine.o3.memory_ports, 1, 1});
    shapes.push_back({"none", width, 1, 1});
    unsigned longest = 0;
    for (const UnitShape &shape : shapes) {
        pools.push_back({Ring<Id>(2 * window.capacity()), std::vector<Cycle>(shape.count),
                         shape.delay, shape.interval});
        longest = std::max(longest, shape.delay);
    }
    calendar.resize(power_of_two_at_least(longest + 1));
}

void Scheduler::wait_for(Id id, unsigned operand, Id producer)
{
    if (!window.is_pending(producer))
        return;
    window[id].links[operand] = window[producer].first_waiter;
    window[producer].first_waiter = id * links_per_id + operand;
    window[id].unmet++;
    window[id].wait = Wait::Operands;
}

void Scheduler::dispatch_held(Id id)
{
    window[id].in_issue_queue = true;
    free_entries--;
}

void Scheduler::dispatch(Id id, Id follows)
{
    dispatch_held(id);
    Entry &entry = window[id];
    const unsigned sources = entry.instruction().source_count;
    for (unsigned operand = 0; operand < sources; operand++)
        wait_for(id, operand, entry.links[operand]);
    if (follows != 0)
        wait_for(id, sources, follows);
    if (entry.unmet == 0)
        make_ready(id);
}

void Scheduler::make_ready(Id id)
{
    const Instruction &instruction = window[id].instruction();
    size_t pool = instruction.unit;
    if (pool == no_unit)
        pool = pools.size() - (instruction.is_memory() ? 2 : 1);
    pools[pool].ready.insert_sorted(id);
    pools_with_ready |= 1U << pool;
    next_unit_free = 0;
    window[id].ready_at = now;
}

void Scheduler::write_back(Id id)
{
    Entry &producer = window[id];
    producer.written_back = true;
    leave_queue(producer);
    for (uint64_t link = producer.first_waiter; link != 0;) {
        const Id waiter_id = link / links_per_id;
        Entry &waiter = window[waiter_id];
        link = waiter.links[link % links_per_id];
        if (--waiter.unmet == 0 && !waiter.squashed)
            make_ready(waiter_id);
    }
}

// Null if the pool has no free unit or nothing to run on one.
Cycle *Scheduler::free_unit(Pool &pool)
{
    while (!pool.ready.empty() && !window.is_live(pool.ready.front()))
        pool.ready.pop_front();
    if (pool.ready.empty()) {
        pools_with_ready &= ~(1U << (&pool - pools.data()));
        return nullptr;
    }
    for (Cycle &free_at : pool.free_at) {
        next_unit_free = std::min(next_unit_free, free_at);
        if (free_at <= now)
            return &free_at;
    }
    return nullptr;
}

void Scheduler::issue()
{
    next_unit_free = not_yet;
    std::array<Cycle *, 32> units; // NOLINT(*-member-init): read only where `able` has a bit
    uint32_t able = 0;
    for (uint32_t rest = pools_with_ready; rest != 0; rest &= rest - 1) {
        const unsigned index = __builtin_ctz(rest);
        units[index] = free_unit(pools[index]);
        able |= units[index] != nullptr ? 1U << index : 0;
    }
    for (unsigned count = 0; able != 0 && count < width; count++) {
        unsigned chosen = __builtin_ctz(able);
        for (uint32_t rest = able & (able - 1); rest != 0; rest &= rest - 1) {
            const unsigned index = __builtin_ctz(rest);
            chosen = pools[index].ready.front() < pools[chosen].ready.front() ? index : chosen;
        }
        Pool &pool = pools[chosen];
        const Id id = pool.ready.front();
        pool.ready.pop_front();
        *units[chosen] = now + pool.interval;
        finishing(now + pool.delay).push_back(id);

        // An access keeps its place until it is done, since it may have to run again.
        Entry &entry = window[id];
        entry.issued_at = now;
        if (!entry.instruction().is_memory())
            leave_queue(entry);
        else if (entry.instruction().writes_memory())
            store_sets.store_issued(entry.fetched.pc, id);

        units[chosen] = free_unit(pool);
        if (units[chosen] == nullptr)
            able &= ~(1U << chosen);
    }
}

} // namespace rvmod::o3
