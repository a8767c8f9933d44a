#pragma once

#include <algorithm>
#include <array>

#include "os/user_memory.hpp"

namespace rvmod {

// Time begins with the program and follows the machine's clock. Sleep takes time, but no cycles.
class Clocks {
  public:
    Clocks(UserMemory user, uint64_t clock_mhz) : memory(user), mhz(clock_mhz) {}

    void advance_to(uint64_t cycle) { busy = cycle / mhz * 1000 + cycle % mhz * 1000 / mhz; }

    uint64_t read(uint64_t clock, uint64_t address) const
    {
        constexpr uint64_t of_process = 2, of_thread = 3;
        memory.put(address, split(clock == of_process || clock == of_thread ? busy : now(), 1));
        return 0;
    }

    uint64_t resolution(uint64_t address) const
    {
        memory.offer(address, split(1, 1));
        return 0;
    }

    uint64_t time_of_day(uint64_t address) const
    {
        memory.offer(address, split(now(), microsecond));
        return 0;
    }

    uint64_t seconds(uint64_t address) const
    {
        memory.offer(address, now() / second);
        return now() / second;
    }

    uint64_t ticks(uint64_t address) const
    {
        constexpr uint64_t tick = second / 100;
        memory.offer(address, std::array<uint64_t, 4>{busy / tick});
        return now() / tick;
    }

    uint64_t usage(uint64_t address) const
    {
        memory.put(address, std::array<Moment, 9>{split(busy, microsecond)});
        return 0;
    }

    uint64_t sleep(uint64_t address, bool is_deadline)
    {
        constexpr uint64_t longest_seconds = uint64_t{1} << 32;
        const auto [whole, fraction] = memory.get<Moment>(address);
        if (whole > longest_seconds || fraction >= second)
            throw Errno{EINVAL};
        const uint64_t given = whole * second + fraction;
        slept += is_deadline ? std::max(given, now()) - now() : given;
        return 0;
    }

  private:
    using Moment = std::array<uint64_t, 2>;
    static constexpr uint64_t second = 1000000000, microsecond = 1000;

    static Moment split(uint64_t time, uint64_t unit)
    {
        return {time / second, time % second / unit};
    }
    uint64_t now() const { return busy + slept; }

    UserMemory memory;
    uint64_t mhz;
    uint64_t busy = 0, slept = 0; // in nanoseconds
};

} // namespace rvmod
