#include "memory/second_level.hpp"

#include <algorithm>

namespace rvmod {

namespace {

// gem5's L2XBar and SystemXBar, in cycles and bytes.
constexpr Cycle l2_bus_request = 1;
constexpr Cycle system_bus_request = 8, system_bus_response = 2;
constexpr unsigned system_bus_bytes = 16;

} // namespace

SecondLevel::SecondLevel(const Machine &machine)
    : shape(machine.l2), line_bytes(machine.line_bytes), tags(machine.l2, machine.line_bytes),
      dram(machine), mshr_free(machine.l2.mshrs), evictions(size_t{2} * machine.l2.mshrs)
{
}

void SecondLevel::send_evictions(Tick now)
{
    for (; evictions.full() || (!evictions.empty() && evictions.front().when <= now); evictions.pop_front())
        dram.write(evictions.front().line * line_bytes, evictions.front().when);
}

void SecondLevel::insert(const TagArray::Way &incoming, Tick when)
{
    const TagArray::Way victim = tags.insert(incoming);
    send_evictions(0);
    if (victim.dirty)
        evictions.insert_sorted({when + ticks(shape.tag_latency), victim.line});
}

Tick SecondLevel::read(uint64_t line, Tick now)
{
    if (const TagArray::Way *way = tags.touch(line, now)) {
        const Cycle latency = l2_bus_request + std::max(shape.tag_latency, shape.data_latency);
        return std::max(edge_after(now, latency), way->filled);
    }
    Tick &mshr = *std::min_element(mshr_free.begin(), mshr_free.end());
    const Tick sent = edge_after(std::max(now, mshr), l2_bus_request + shape.tag_latency);
    send_evictions(sent);
    Tick answered = dram.read(line * line_bytes, sent) + ticks(system_bus_request);
    // Answers overtake one another, so only one that meets the latest on the bus has to wait.
    const Cycle on_bus = 1 + line_bytes / system_bus_bytes;
    if (answered < bus_free && answered + ticks(2 * on_bus) > bus_free)
        answered = bus_free;
    bus_free = std::max(bus_free, edge_after(answered, on_bus));
    mshr = edge_after(answered, system_bus_response);
    const Tick ready = mshr + ticks(shape.response_latency);
    insert({line, mshr, ready, false}, mshr);
    return ready;
}

void SecondLevel::write_back(uint64_t line, Tick now)
{
    if (TagArray::Way *way = tags.touch(line, now))
        way->dirty = true;
    else
        insert({line, now, now, true}, edge_after(now, shape.tag_latency));
}

} // namespace rvmod
