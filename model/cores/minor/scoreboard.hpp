#pragma once

#include <algorithm>

#include "isa/instruction.hpp"

namespace rvmod::minor {

// For each register, the latest instruction to write it and the cycle by which it should have.
class Scoreboard {
  public:
    Cycle ready_at(const Instruction &instruction) const
    {
        const auto &sources = instruction.sources;
        Cycle latest = std::max(std::max(ready[sources[0]], ready[sources[1]]), ready[sources[2]]);
        for (unsigned i = 3; i < instruction.source_count; i++)
            latest = std::max(latest, ready[sources[i]]);
        return latest;
    }

    uint64_t last_writer(const Instruction &access) const
    {
        return std::max(writers[access.sources[0]], writers[access.sources[1]]);
    }

    void promise(const Instruction &instruction, uint64_t number, Cycle when)
    {
        unsigned i = 0;
        do {
            ready[instruction.results[i]] = when;
            writers[instruction.results[i]] = number;
        } while (++i < instruction.result_count);
    }

    void settle(const Instruction &instruction, uint64_t number)
    {
        for (unsigned i = 0; i < instruction.result_count; i++)
            if (writers[instruction.results[i]] == number)
                ready[instruction.results[i]] = 0;
    }

  private:
    std::array<Cycle, register_count> ready{};
    std::array<uint64_t, register_count> writers{};
};

} // namespace rvmod::minor
