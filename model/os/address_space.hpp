#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

namespace rvmod {

constexpr uint64_t page_bytes = 4096;

// The program's memory. Physical frames are handed out in order of first use, as gem5 does,
// because the caches are indexed by physical address.
class AddressSpace {
  public:
    struct Page {
        std::array<uint8_t, page_bytes + 8> bytes{}; // the journal saves whole words
        uint64_t frame = 0;
        bool writable = false;

        uint64_t physical(uint64_t address) const { return frame + address % page_bytes; }
    };

    explicit AddressSpace(uint64_t limit) : most_bytes(limit) {}

    // Null unless `find` gave this page lately.
    Page *find_recent(uint64_t address)
    {
        const Recent &recent = recents[(address / page_bytes) % recents.size()];
        return recent.number == address / page_bytes ? recent.page : nullptr;
    }

    // The page that holds an address, or null if it has not been given a frame.
    Page *find(uint64_t address)
    {
        Page *page = find_recent(address);
        return page != nullptr ? page : find_slowly(address);
    }

    void map(uint64_t begin, uint64_t size, bool writable);
    // Reserved pages get their frames when they are first touched.
    void reserve(uint64_t begin, uint64_t size);
    void release(uint64_t begin, uint64_t size);
    bool map_if_reserved(uint64_t address);

    // Copies on behalf of the loader or the operating system. False if an address is not valid.
    bool read(uint64_t address, void *out, uint64_t size);
    bool write(uint64_t address, const void *in, uint64_t size);

  private:
    struct Recent {
        uint64_t number = UINT64_MAX;
        Page *page = nullptr;
    };
    struct Range {
        uint64_t begin, end;
    };

    Page *find_slowly(uint64_t address);
    uint8_t *byte_at(uint64_t address);
    template <typename Copy> bool copy_by_pages(uint64_t address, uint64_t size, Copy copy);

    std::array<Recent, 1024> recents{};
    std::unordered_map<uint64_t, std::unique_ptr<Page>> pages;
    std::vector<Range> reserved;
    std::vector<uint64_t> free_frames;
    uint64_t next_frame = 0, most_bytes;
};

} // namespace rvmod
