#include "memory/dram.hpp"

#include <algorithm>

namespace rvmod {

namespace {

// DDR4-2400 with eight 8-bit devices a rank; times in picoseconds.
constexpr uint64_t t_rcd = 14160, t_cl = 14160, t_rp = 14160, t_ras = 32000, t_rtp = 7500;
constexpr uint64_t t_burst = 3332, t_ccd_l = 5000, t_rfc = 350000, t_refi = 7800000;
constexpr uint64_t controller_latency = 20000;
constexpr uint64_t row_bytes = 8192, burst_bytes = 64;
constexpr unsigned most_accesses_per_row = 16;

} // namespace

Dram::Dram(const Machine &machine)
    : channels(machine.memory.channels), interleave_bytes(machine.memory.interleave_bytes),
      clock_mhz(machine.clock_mhz),
      bursts_per_line((machine.line_bytes + burst_bytes - 1) / burst_bytes)
{
}

void Dram::close_row(Bank &bank, Tick now) const
{
    bank.open_row = UINT64_MAX;
    bank.may_open = std::max(now, bank.may_close) + picoseconds(t_rp);
}

void Dram::refresh_if_due(Channel &channel, Tick now) const
{
    // A refresh is started early enough to close the rows first.
    const Tick period = picoseconds(t_refi - t_rp);
    if (now / period == channel.refreshes)
        return;
    channel.refreshes = now / period;
    const Tick done = channel.refreshes * period + picoseconds(t_rp + t_rfc);
    for (Bank &bank : channel.banks) {
        bank.open_row = UINT64_MAX;
        bank.may_open = std::max(bank.may_open, done);
    }
}

Tick Dram::read(uint64_t address, Tick now)
{
    const uint64_t stripe = address / interleave_bytes;
    Channel &channel = channels[stripe % channels.size()];
    const uint64_t row = stripe / channels.size() * interleave_bytes / row_bytes;
    Bank &bank = channel.banks[row % banks_per_channel];

    refresh_if_due(channel, now);
    if (bank.open_row != row) {
        if (bank.open_row != UINT64_MAX)
            close_row(bank, now);
        const Tick opened = std::max(now, bank.may_open);
        bank = {row, 0, opened + picoseconds(t_ras), 0, opened + picoseconds(t_rcd)};
    }
    const Tick last_burst = std::max({now, bank.may_read, channel.bus_free}) +
                            (bursts_per_line - 1) * picoseconds(t_ccd_l);
    channel.bus_free = last_burst + picoseconds(t_burst);
    bank.may_read = last_burst + picoseconds(t_ccd_l);
    bank.may_close = std::max(bank.may_close, last_burst + picoseconds(t_rtp));
    bank.row_accesses += bursts_per_line;
    if (bank.row_accesses >= most_accesses_per_row)
        close_row(bank, now);
    return last_burst + picoseconds(t_cl + t_burst + controller_latency);
}

} // namespace rvmod
