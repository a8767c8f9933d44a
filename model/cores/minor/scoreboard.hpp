#pragma once

#include <algorithm>

#include "isa/instruction.hpp"

namespace rvmod::minor {

// For each register, the latest instruction to write it and the cycle by which it should have.
class Scoreboard {
  public:
    Cycle ready_at(const Instruction &instruction) const { return latest(ready, instruction); }
    uint64_t last_writer(const Instruction &access) const { return latest(writers, access); }

    void promise(const Instruction &instruction, uint64_t number, Cycle when)
    {
        ready[instruction.results[0]] = when;
        writers[instruction.results[0]] = number;
        for (unsigned i = 1; i < instruction.result_count; i++) {
            ready[instruction.results[i]] = when;
            writers[instruction.results[i]] = number;
        }
    }

    void settle(const Instruction &instruction, uint64_t number)
    {
        for (unsigned i = 0; i < instruction.result_count; i++)
            if (writers[instruction.results[i]] == number)
                ready[instruction.results[i]] = 0;
    }

  private:
    using ByRegister = std::array<uint64_t, register_count>;

    static uint64_t latest(const ByRegister &values, const Instruction &instruction)
    {
        const auto &sources = instruction.sources;
        uint64_t most = std::max(values[sources[0]], values[sources[1]]);
        for (unsigned i = 2; i < instruction.source_count; i++)
            most = std::max(most, values[sources[i]]);
        return most;
    }

    ByRegister ready{}, writers{};
};

} // namespace rvmod::minor
