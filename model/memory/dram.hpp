#pragma once

#include <array>
#include <vector>

#include "memory/time.hpp"

namespace rvmod {

// DDR4-2400 channels with open rows and refresh. Reads are served in order of arrival. Writes wait
// in a queue, which also answers reads, and go out in batches.
class Dram {
  public:
    explicit Dram(const Machine &machine);

    // When the controller has the answer to a read that arrives at `now`.
    Tick read(uint64_t address, Tick now);
    void write(uint64_t address, Tick now);

  private:
    static constexpr unsigned banks_per_channel = 32; // two ranks of 16

    struct Bank {
        uint64_t open_row = UINT64_MAX;
        unsigned row_accesses = 0;
        Tick may_close = 0, may_open = 0, may_read = 0;
    };
    struct Write {
        uint64_t address, row;
    };
    struct Channel {
        std::array<Bank, banks_per_channel> banks;
        std::vector<Write> writes;
        Tick bus_free = 0;
        uint64_t refreshes = 0;

        bool is_to_write(uint64_t address) const;
    };

    Tick picoseconds(uint64_t span) const { return span * clock_mhz / 1000; }
    Channel &channel_of(uint64_t address)
    {
        return channels[address >> interleave_shift & (channels.size() - 1)];
    }
    uint64_t row_of(uint64_t address) const;
    Tick access(Channel &channel, uint64_t row, Tick now, bool is_write);
    void drain_writes(Channel &channel, Tick now);
    void refresh_if_due(Channel &channel, Tick now) const;
    void close_row(Bank &bank, Tick now) const;

    std::vector<Channel> channels;
    unsigned interleave_shift, channel_bits;
    uint64_t clock_mhz, bursts_per_line;
};

} // namespace rvmod
