#include "os/address_space.hpp"

#include <algorithm>
#include <cstring>

#include "error.hpp"

namespace rvmod {

[[gnu::noinline]] AddressSpace::Page *AddressSpace::find_slowly(uint64_t address)
{
    const uint64_t number = address / page_bytes;
    const auto found = pages.find(number);
    if (found == pages.end())
        return nullptr;
    recents[number % recents.size()] = {number, found->second.get()};
    return found->second.get();
}

void AddressSpace::map(uint64_t begin, uint64_t size, bool writable)
{
    if (size == 0)
        return;
    for (uint64_t number = begin / page_bytes; number <= (begin + size - 1) / page_bytes;
         number++) {
        std::unique_ptr<Page> &page = pages[number];
        if (!page) {
            if (free_frames.empty()) {
                if (next_frame == most_bytes)
                    throw ProgramFault("out of memory (" + std::to_string(most_bytes >> 30) +
                                       " GiB) at " + hex(number * page_bytes));
                free_frames.push_back(next_frame);
                next_frame += page_bytes;
            }
            page = std::make_unique<Page>();
            page->frame = free_frames.back();
            free_frames.pop_back();
        }
        page->writable = page->writable || writable;
    }
}

void AddressSpace::reserve(uint64_t begin, uint64_t size)
{
    if (!reserved.empty() && reserved.back().end == begin)
        reserved.back().end += size;
    else
        reserved.push_back({begin, begin + size});
}

void AddressSpace::release(uint64_t begin, uint64_t size)
{
    const uint64_t end = begin + size;
    std::vector<Range> kept;
    for (const Range &range : reserved) {
        if (range.begin < begin)
            kept.push_back({range.begin, std::min(range.end, begin)});
        if (range.end > end)
            kept.push_back({std::max(range.begin, end), range.end});
        for (uint64_t address = std::max(range.begin, begin); address < std::min(range.end, end);
             address += page_bytes) {
            if (const Page *page = find(address)) {
                free_frames.push_back(page->frame);
                pages.erase(address / page_bytes);
                recents[(address / page_bytes) % recents.size()] = {};
            }
        }
    }
    reserved = kept;
}

bool AddressSpace::map_if_reserved(uint64_t address)
{
    const bool is_reserved = std::any_of(reserved.begin(), reserved.end(), [&](const Range &range) {
        return range.begin <= address && address < range.end;
    });
    if (!is_reserved || find(address) != nullptr)
        return false;
    map(address, 1, true);
    return true;
}

uint8_t *AddressSpace::byte_at(uint64_t address)
{
    if (find(address) == nullptr && !map_if_reserved(address))
        return nullptr;
    return &find(address)->bytes[address % page_bytes];
}

template <typename Copy>
bool AddressSpace::copy_by_pages(uint64_t address, uint64_t size, Copy copy)
{
    for (uint64_t done = 0; done < size;) {
        uint8_t *bytes = byte_at(address + done);
        if (bytes == nullptr)
            return false;
        const uint64_t length = std::min(size - done, page_bytes - (address + done) % page_bytes);
        copy(bytes, done, length);
        done += length;
    }
    return true;
}

bool AddressSpace::read(uint64_t address, void *out, uint64_t size)
{
    return copy_by_pages(address, size, [&](const uint8_t *bytes, uint64_t done, uint64_t length) {
        std::memcpy(static_cast<uint8_t *>(out) + done, bytes, length);
    });
}

bool AddressSpace::write(uint64_t address, const void *in, uint64_t size)
{
    return copy_by_pages(address, size, [&](uint8_t *bytes, uint64_t done, uint64_t length) {
        std::memcpy(bytes, static_cast<const uint8_t *>(in) + done, length);
    });
}

} // namespace rvmod
