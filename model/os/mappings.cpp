#include "os/mappings.hpp"

#include <algorithm>
#include <cerrno>

#include "error.hpp"

namespace rvmod {

namespace {

constexpr uint64_t mapping_page = 4096;
// Linux would refuse this too, so the program is told, and may go on.
constexpr uint64_t absurd_request = uint64_t{1} << 36;

uint64_t whole_pages(uint64_t size) { return (size + mapping_page - 1) & ~(mapping_page - 1); }

} // namespace

Mappings::Mappings(Guest &program, const Layout &places, uint64_t limit)
    : guest(program), layout(places), most_bytes(limit), heap_end(whole_pages(places.heap_begin)),
      next_mapping(places.mappings_begin)
{
    layout.heap_begin = heap_end;
}

// A null pointer would end most programs with a fault that hides its cause, so the run stops here.
bool Mappings::take(uint64_t size)
{
    if (size >= absurd_request)
        return false;
    if (whole_pages(size) > most_bytes - taken)
        throw ProgramFault("the program's memory passed the limit of " + mebibytes(most_bytes));
    taken += whole_pages(size);
    return true;
}

uint64_t Mappings::move_break(uint64_t wanted)
{
    const uint64_t old_limit = whole_pages(heap_end);
    if (wanted < layout.heap_begin || (wanted > old_limit && !take(wanted - old_limit)))
        return heap_end;
    const uint64_t new_limit = whole_pages(wanted);
    if (new_limit > old_limit)
        guest.reserve(old_limit, new_limit - old_limit);
    if (new_limit < old_limit) {
        guest.release(new_limit, old_limit - new_limit);
        taken -= old_limit - new_limit;
    }
    return heap_end = wanted;
}

// Addresses rise, as gem5's own do, and are used again only once they have run out.
uint64_t Mappings::free_place(uint64_t size) const
{
    if (size <= layout.mappings_end - next_mapping)
        return next_mapping;
    uint64_t place = layout.mappings_begin;
    for (const auto &[begin, end] : mapped) {
        if (size <= begin - place)
            break;
        place = end;
    }
    if (size > layout.mappings_end - place)
        throw ProgramFault("the program's mappings have used up their addresses");
    return place;
}

uint64_t Mappings::map(uint64_t size)
{
    if (size == 0)
        throw Errno{EINVAL};
    if (!take(size))
        throw Errno{ENOMEM};
    size = whole_pages(size);
    const uint64_t address = free_place(size);
    guest.reserve(address, size);
    mapped[address] = address + size;
    next_mapping = std::max(next_mapping, address + size);
    return address;
}

uint64_t Mappings::unmap(uint64_t address, uint64_t size)
{
    const uint64_t limit = address + whole_pages(size);
    if (address % mapping_page != 0 || limit <= address)
        throw Errno{EINVAL};
    auto next = mapped.upper_bound(address);
    if (next != mapped.begin() && std::prev(next)->second > address)
        --next;
    while (next != mapped.end() && next->first < limit) {
        const auto [begin, end] = *next;
        next = mapped.erase(next);
        if (begin < address)
            mapped[begin] = address;
        if (end > limit)
            mapped[limit] = end;
        const uint64_t first = std::max(begin, address), count = std::min(end, limit) - first;
        guest.release(first, count);
        taken -= count;
    }
    return 0;
}

bool Mappings::clear(uint64_t address, uint64_t size)
{
    const auto next = mapped.upper_bound(address);
    if (next == mapped.begin() || address % mapping_page != 0 || size == 0)
        return false;
    const uint64_t end = std::prev(next)->second;
    if (address >= end || size > end - address)
        return false;
    guest.release(address, whole_pages(size));
    guest.reserve(address, whole_pages(size));
    return true;
}

} // namespace rvmod
