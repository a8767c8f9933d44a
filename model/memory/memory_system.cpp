#include "memory/memory_system.hpp"

#include <algorithm>

namespace rvmod {

namespace {

// gem5's L2XBar: a packet holds the bus for a header cycle and then for its data.
constexpr unsigned bus_bytes = 32;
constexpr Cycle bus_header = 1, bus_response = 1;

size_t most_events(const Machine &machine)
{
    // Squashed loads stay in the memory system, so the core's queues are not the only bound.
    const auto in_cache = [&](const CacheShape &cache) {
        const size_t latency = cache.tag_latency + cache.data_latency + cache.response_latency + 8;
        return latency * (machine.o3.memory_ports + 2) +
               size_t{cache.mshrs} * (cache.targets_per_mshr + 8);
    };
    return 2 * (in_cache(machine.l1i) + in_cache(machine.l1d)) + machine.o3.store_entries +
           machine.minor.store_buffer_entries;
}

} // namespace

MemorySystem::Cache::Cache(const CacheShape &cache_shape, unsigned line_bytes)
    : shape(cache_shape), read_latency(std::max(shape.tag_latency, shape.data_latency)),
      tags(cache_shape, line_bytes), mshrs(cache_shape.mshrs)
{
}

// The MSHR that awaits a line, or else a free one.
MemorySystem::Mshr *MemorySystem::Cache::mshr_for(uint64_t line)
{
    Mshr *unused = nullptr;
    for (Mshr &mshr : mshrs) {
        if (mshr.waiters.empty())
            unused = &mshr;
        else if (mshr.line == line)
            return &mshr;
    }
    return unused;
}

bool MemorySystem::Cache::exhausted() const
{
    bool any_free = false;
    for (const Mshr &mshr : mshrs) {
        if (mshr.waiters.size() >= std::max(shape.targets_per_mshr, 2U))
            return true;
        any_free = any_free || mshr.waiters.empty();
    }
    return !any_free;
}

MemorySystem::MemorySystem(const Machine &machine)
    : line_shift(__builtin_ctz(machine.line_bytes)),
      line_transfer((machine.line_bytes + bus_bytes - 1) / bus_bytes),
      caches{Cache(machine.l1i, machine.line_bytes), Cache(machine.l1d, machine.line_bytes)},
      second_level(machine), events(most_events(machine))
{
}

void MemorySystem::miss(Port port, const Waiter &waiter, bool write, Tick now)
{
    Cache &cache = caches[port];
    const uint64_t line = waiter.address >> line_shift;
    Mshr &mshr = *cache.mshr_for(line);
    if (mshr.waiters.empty()) {
        mshr.line = line;
        mshr.dirty = false;
        schedule({edge_after(now, cache.shape.tag_latency), line, Step::SendMiss, port});
    }
    mshr.dirty = mshr.dirty || write;
    mshr.waiters.push_back(waiter);
    cache.blocked = cache.exhausted();
}

void MemorySystem::postpone(Event event, Tick until)
{
    event.when = until;
    schedule(event);
}

void MemorySystem::send_down(const Event &event)
{
    if (event.when < request_bus_free)
        return postpone(event, request_bus_free);
    const bool has_data = event.step == Step::SendDirty;
    request_bus_free = edge_after(event.when, bus_header + (has_data ? line_transfer : 0));
    if (has_data)
        second_level.write_back(event.subject, event.when);
    else if (event.step == Step::SendClean)
        second_level.note_eviction(event.subject, event.when);
    else
        schedule({second_level.read(event.subject, event.when), event.subject, Step::SendLine,
                  event.port});
}

void MemorySystem::fill(const Event &event)
{
    Cache &cache = caches[event.port];
    Mshr &mshr = *cache.mshr_for(event.subject);
    const TagArray::Way victim = cache.tags.insert(
        {event.subject, event.when,
         edge_after(event.when, cache.shape.data_latency + line_transfer), mshr.dirty});
    // The word that missed comes first; the others wait for the whole line.
    for (const Waiter &waiter : mshr.waiters) {
        const Cycle wait = waiter.address == mshr.waiters.front().address ? 0 : line_transfer;
        schedule({edge_after(event.when, cache.shape.response_latency + wait), waiter.token,
                  Step::LateAnswer, event.port});
    }
    mshr.waiters.clear();
    if (victim.valid())
        schedule({edge_after(event.when, cache.shape.tag_latency), victim.line,
                  victim.dirty ? Step::SendDirty : Step::SendClean, event.port});
    const bool was_blocked = cache.blocked;
    cache.blocked = cache.exhausted();
    if (was_blocked && !cache.blocked && cache.owes_retry)
        schedule({event.when + 1, 0, Step::Retry, event.port});
}

bool MemorySystem::advance(const Event &event, Notice &notice)
{
    Cache &cache = caches[event.port];
    if (event.step == Step::Retry) {
        cache.owes_retry = false;
        notice = {event.when, 0, event.port, true, false};
    } else if (event.step == Step::Fill) {
        fill(event);
    } else if (event.step != Step::SendLine) {
        send_down(event);
    } else if (event.when < cache.line_bus_free) {
        postpone(event, cache.line_bus_free);
    } else {
        cache.line_bus_free = edge_after(event.when, bus_header + line_transfer);
        schedule({edge_after(event.when, bus_response), event.subject, Step::Fill, event.port});
    }
    return event.step == Step::Retry;
}

} // namespace rvmod
