#include "cores/o3/scheduler.hpp"

#include <algorithm>

namespace rvmod::o3 {

namespace {

constexpr size_t most_pools = 16, most_candidates = 128;

unsigned longest_delay(const Machine &machine)
{
    unsigned longest = 1;
    for (const UnitShape &shape : machine.units)
        longest = std::max(longest, shape.delay);
    return longest;
}

} // namespace

Scheduler::Scheduler(Window &instructions, StoreSets &sets, const Machine &machine)
    : free_entries(static_cast<int>(machine.o3.issue_entries)), window(instructions),
      store_sets(sets), width(machine.o3.width), memory_pool(machine.units.size()),
      calendar(longest_delay(machine) + 1)
{
    std::vector<UnitShape> shapes = machine.units;
    shapes.push_back({"memory", machine.o3.memory_ports, 1, 1});
    shapes.push_back({"none", width, 1, 1});
    for (const UnitShape &shape : shapes) {
        pools.push_back({ReadySet(2 * window.capacity()), Circle<Cycle>(shape.count), 0,
                         shape.count, shape.delay, shape.interval});
        for (size_t unit = 0; unit < pools.back().started.size(); unit++)
            pools.back().started[unit] = -Cycle{shape.interval};
    }
}

void Scheduler::dispatch(Entry &entry)
{
    enter(entry);
    if (--entry.state.unmet == 0)
        make_ready(entry);
    else
        entry.state.wait = Wait::Operands;
}

void Scheduler::make_ready(Entry &entry)
{
    const size_t pool = pool_of(entry.instruction());
    pools[pool].ready.add(entry.id);
    pools_with_ready |= 1U << pool;
    entry.state.is_ready = true;
    entry.ready_at = now;
}

void Scheduler::write_back(Entry &entry)
{
    entry.state.written_back = true;
    leave_queue(entry);
    for (const Link *link = entry.first_waiter; link != nullptr; link = link->next)
        if (--link->waiter->state.unmet == 0 && !link->waiter->state.squashed)
            make_ready(*link->waiter);
}

void Scheduler::squash(Entry &entry)
{
    entry.state.squashed = true;
    leave_queue(entry);
    if (entry.state.is_ready)
        pools[pool_of(entry.instruction())].ready.remove(entry.id);
}

void Scheduler::start(Entry &entry, Pool &pool)
{
    pool.started[pool.starts++] = now;
    finishing(now + pool.delay).add(entry.id);
    entry.state.is_ready = false;
    entry.issued_at = now;
    // An access keeps its place until it is done, since it may have to run again.
    if (!entry.instruction().is_memory())
        leave_queue(entry);
    else if (entry.instruction().writes_memory())
        store_sets.store_issued(entry.fetched.pc, entry.id);
}

void Scheduler::issue()
{
    // Each is an Id and its pool, in order of age.
    std::array<uint64_t, most_candidates> candidates; // NOLINT(*-member-init): filled up to `count`
    size_t count = 0;
    for (uint32_t rest = pools_with_ready; rest != 0; rest &= rest - 1) {
        const unsigned index = __builtin_ctz(rest);
        Pool &pool = pools[index];
        const size_t most = std::min<size_t>(pool.ready.size, pool.count);
        for (size_t nth = 0; nth < most && (pool.interval == 1 || pool.free_at(nth) <= now);
             nth++) {
            const uint64_t candidate = pool.ready.take_oldest() * most_pools + index;
            size_t place = count++;
            for (; place > 0 && candidates[place - 1] > candidate; place--)
                candidates[place] = candidates[place - 1];
            candidates[place] = candidate;
        }
        pools_with_ready &= ~(pool.ready.size == 0 ? 1U << index : 0);
    }
    for (; count > width; count--) {
        const size_t index = candidates[count - 1] % most_pools;
        pools[index].ready.add(candidates[count - 1] / most_pools);
        pools_with_ready |= 1U << index;
    }
    for (size_t i = 0; i < count; i++)
        start(window[candidates[i] / most_pools], pools[candidates[i] % most_pools]);
}

Cycle Scheduler::next_activity(Cycle limit)
{
    for (const Pool &pool : pools)
        if (pool.ready.size != 0)
            limit = std::min(limit, std::max(now + 1, pool.free_at(0)));
    for (Cycle when = now + 1; when < std::min(limit, now + calendar.size()); when++)
        if (finishing(when).count != 0)
            return when;
    return limit;
}

} // namespace rvmod::o3
