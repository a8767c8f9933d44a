#include "memory/dram.hpp"

#include <algorithm>

namespace rvmod {

namespace {

// DDR4-2400 with eight 8-bit devices a rank; times in picoseconds.
constexpr uint64_t t_rcd = 14160, t_cl = 14160, t_rp = 14160, t_ras = 32000, t_rtp = 7500;
constexpr uint64_t t_burst = 3332, t_ccd_l = 5000, t_rfc = 350000, t_refi = 7800000;
constexpr uint64_t t_wr = 15000, t_wtr = 5000, t_rtw = 1666;
constexpr uint64_t front_end_latency = 10000, back_end_latency = 10000;
constexpr uint64_t row_bytes = 8192, burst_bytes = 64;
constexpr unsigned most_accesses_per_row = 16;
// gem5's controller drains when half of its 128 places are taken.
constexpr size_t drain_above = 64, writes_in_a_batch = 16;

} // namespace

Dram::Dram(const Machine &machine)
    : channels(machine.memory.channels),
      interleave_shift(__builtin_ctz(machine.memory.interleave_bytes)),
      channel_bits(__builtin_ctz(machine.memory.channels)), clock_mhz(machine.clock_mhz),
      bursts_per_line((machine.line_bytes + burst_bytes - 1) / burst_bytes)
{
}

bool Dram::Channel::is_to_write(uint64_t address) const
{
    return std::any_of(writes.begin(), writes.end(),
                       [&](const Write &write) { return write.address == address; });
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

uint64_t Dram::row_of(uint64_t address) const
{
    return (address >> (interleave_shift + channel_bits) << interleave_shift) / row_bytes;
}

// Returns when the line's last burst is commanded.
Tick Dram::access(Channel &channel, uint64_t row, Tick now, bool is_write)
{
    Bank &bank = channel.banks[row % banks_per_channel];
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
    bank.may_close = std::max(bank.may_close,
                              last_burst + picoseconds(is_write ? t_cl + t_burst + t_wr : t_rtp));
    bank.row_accesses += bursts_per_line;
    if (bank.row_accesses >= most_accesses_per_row)
        close_row(bank, now);
    return last_burst;
}

Tick Dram::read(uint64_t address, Tick now)
{
    Channel &channel = channel_of(address);
    if (channel.is_to_write(address))
        return now + picoseconds(front_end_latency);
    refresh_if_due(channel, now);
    return access(channel, row_of(address), now, false) +
           picoseconds(t_cl + t_burst + front_end_latency + back_end_latency);
}

// The write that can go soonest goes next. The bus must turn round before the batch and after it.
void Dram::drain_writes(Channel &channel, Tick now)
{
    refresh_if_due(channel, now);
    channel.bus_free += picoseconds(t_rtw);
    const Tick to_open = picoseconds(t_rcd), to_reopen = picoseconds(t_rp + t_rcd);
    const auto ready_at = [&](uint64_t row) {
        const Bank &bank = channel.banks[row % banks_per_channel];
        if (bank.open_row == row)
            return bank.may_read;
        return bank.open_row == UINT64_MAX ? std::max(now, bank.may_open) + to_open
                                           : std::max(now, bank.may_close) + to_reopen;
    };
    for (unsigned count = 0; count < writes_in_a_batch; count++) {
        auto next = channel.writes.begin();
        Tick soonest = never;
        for (auto each = next;
             each != channel.writes.end() && soonest > std::max(channel.bus_free, now); ++each) {
            if (const Tick ready = ready_at(each->row); ready < soonest) {
                soonest = ready;
                next = each;
            }
        }
        access(channel, next->row, now, true);
        channel.writes.erase(next);
    }
    channel.bus_free += picoseconds(t_cl + t_wtr);
}

void Dram::write(uint64_t address, Tick now)
{
    Channel &channel = channel_of(address);
    if (!channel.is_to_write(address))
        channel.writes.push_back({address, row_of(address)});
    if (channel.writes.size() > drain_above)
        drain_writes(channel, now);
}

} // namespace rvmod
