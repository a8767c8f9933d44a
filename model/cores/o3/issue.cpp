// The issue stage.
#include <algorithm>

#include "cores/o3/scheduler.hpp"

namespace rvmod::o3 {

namespace {

unsigned longest_delay(const Machine &machine)
{
    unsigned longest = 1;
    for (const UnitShape &shape : machine.units)
        longest = std::max(longest, shape.delay);
    return longest;
}

} // namespace

Scheduler::Scheduler(const Machine &machine)
    : free_entries(static_cast<int>(machine.o3.issue_entries)), width(machine.o3.width),
      calendar(longest_delay(machine) + 1)
{
    pools[memory_unit].count = machine.o3.memory_ports;
    pools[no_unit].count = width;
    // Loads that a store answers come round a second time.
    size_t most_finishing = 2 * machine.o3.memory_ports + width;
    for (size_t unit = 0; unit < machine.units.size(); unit++) {
        const UnitShape &shape = machine.units[unit];
        pools[unit] = {shape.count, shape.delay, shape.interval};
        most_finishing += shape.count;
    }
    calendar_places.resize(calendar.size() * most_finishing);
    for (Cycle when = 0; when < calendar.size(); when++)
        calendar[when].first = calendar[when].end = &calendar_places[when * most_finishing];
}

void Scheduler::squash(Entry &entry)
{
    if (entry.state.in_issue_queue && entry.state.unmet <= 1)
        pools[entry.instruction->unit].ready.discard(entry.id);
    leave_queue(entry);
    entry.state.oddities |= Entry::squashed;
    entry.state.unmet = UINT16_MAX; // so that no producer wakes it
    entry.pending = Entry::settled;
    entry.may_commit = 0;
}

unsigned Scheduler::count_startable(Pool &pool) const
{
    const unsigned most = std::min(pool.ready.size, pool.count);
    if (pool.interval == 1)
        return most;
    unsigned count = 0;
    while (count < most && pool.nth_free_at(count) <= now)
        count++;
    return count;
}

// More could start than the core is wide, so the youngest wait.
[[gnu::noinline]] void Scheduler::keep_oldest(unsigned excess)
{
    // Each is an Id and its pool.
    std::array<uint64_t, size_t{unit_places} * widest_core> candidates; // NOLINT(*-member-init)
    auto *end = candidates.begin();
    for (uint32_t rest = pools_with_ready; rest != 0; rest &= rest - 1) {
        const unsigned unit = __builtin_ctz(rest);
        Pool &pool = pools[unit];
        for (unsigned nth = 0; nth < pool.startable; nth++)
            *end++ = pool.ready.take_oldest() * unit_places + unit;
    }
    for (const auto *each = candidates.begin(); each != end; each++)
        pools[*each % unit_places].ready.add(*each / unit_places);
    for (; excess > 0; excess--) {
        auto *youngest = std::max_element(candidates.begin(), end);
        pools[*youngest % unit_places].startable--;
        *youngest = 0;
    }
}

void Scheduler::issue(Window &window, StoreSets &store_sets)
{
    unsigned total = 0;
    for (uint32_t rest = pools_with_ready; rest != 0; rest &= rest - 1) {
        Pool &pool = pools[__builtin_ctz(rest)];
        pool.startable = count_startable(pool);
        total += pool.startable;
    }
    if (total > width)
        keep_oldest(total - width);
    for (uint32_t rest = pools_with_ready; rest != 0; rest &= rest - 1) {
        const unsigned unit = __builtin_ctz(rest);
        Pool &pool = pools[unit];
        Finishing &due = finishing(now + pool.delay);
        for (unsigned left = pool.startable; left > 0; left--) {
            const Id id = pool.ready.take_oldest();
            Entry &entry = window[id];
            *due.end++ = {&entry, id};
            entry.issued_at = now;
            // An access keeps its place until it is done, since it may have to run again.
            if (unit != memory_unit) {
                entry.state.in_issue_queue = false;
                free_entries++;
            } else if (entry.instruction->writes_memory()) {
                store_sets.store_issued(entry.instruction->address, id);
            }
            if (pool.interval != 1)
                pool.free_at[pool.starts++ % pool.free_at.size()] = now + pool.interval;
        }
        if (pool.ready.size == 0)
            pools_with_ready &= ~(1U << unit);
    }
}

Cycle Scheduler::next_activity(Cycle limit)
{
    for (uint32_t rest = pools_with_ready; rest != 0; rest &= rest - 1)
        if (const Pool &pool = pools[__builtin_ctz(rest)]; pool.ready.size != 0)
            limit = std::min(limit, std::max(now + 1, pool.nth_free_at(0)));
    for (Cycle when = now + 1; when < std::min(limit, now + calendar.size()); when++)
        if (finishing(when).first != finishing(when).end)
            return when;
    return limit;
}

} // namespace rvmod::o3
