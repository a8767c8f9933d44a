#pragma once

#include <cstdint>
#include <cstring>

#include "ring.hpp"

namespace rvmod {

// What speculative instructions have overwritten, so that a squash can put it back.
class Journal {
  public:
    // The number of the instruction that is running, or 0 if it is sure to commit.
    uint64_t owner = 0;

    // No instruction is squashed once this many later ones have run.
    void set_horizon(uint64_t instructions) { horizon = instructions; }

    // Saves whole words, so seven more bytes must exist after the last.
    void save(void *place, size_t size = 8)
    {
        if (owner == 0)
            return;
        for (size_t done = 0; done < size; done += 8) {
            if (records.full())
                make_room();
            Record &record = records.extend();
            record.place = static_cast<char *>(place) + done;
            record.owner = owner;
            std::memcpy(&record.bytes, record.place, 8);
        }
    }

    void set(uint64_t &place, uint64_t value)
    {
        save(&place);
        place = value;
    }

    uint64_t last_owner() const { return records.empty() ? 0 : records.back().owner; }

    // Requires that everything younger has been undone.
    void undo(uint64_t number)
    {
        for (; !records.empty() && records.back().owner == number; records.pop_back())
            std::memcpy(records.back().place, &records.back().bytes, 8);
    }

  private:
    struct Record {
        void *place;
        uint64_t bytes, owner;
    };

    [[gnu::noinline]] void make_room()
    {
        while (!records.empty() && records.front().owner + horizon < owner)
            records.pop_front();
        if (2 * records.size() > records.capacity())
            records.grow();
    }

    Ring<Record> records{256};
    uint64_t horizon = 0;
};

} // namespace rvmod
