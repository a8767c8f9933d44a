#pragma once

#include "cores/o3/window.hpp"

namespace rvmod::o3 {

// Instructions act on the program's state at rename, on the wrong path too, which gives them the
// addresses and branch outcomes that they would have in hardware. A squash takes that back.
class Speculation {
  public:
    Speculation(Hart &program, size_t window_size)
        : hart(program), log(power_of_two_at_least(window_size * (1 + RVMOD_STATE_REGISTERS)))
    {
    }

    void apply(Id id, Entry &entry)
    {
        const Instruction &instruction = entry.instruction();
        for (unsigned i = 0; i < instruction.source_count; i++)
            entry.links[i] = producers[instruction.sources[i]];
        entry.undo_mark = logged;
        for (unsigned i = 0; i < instruction.result_count; i++) {
            const unsigned number = instruction.results[i];
            log[logged++ & (log.size() - 1)] = {hart.registers[number], producers[number]};
            producers[number] = id;
        }
        entry.outcome = hart.execute(instruction, entry.fetched.pc);
    }

    // Requires that everything younger has been undone.
    void undo(const Entry &entry)
    {
        const Instruction &instruction = entry.instruction();
        logged = entry.undo_mark;
        for (unsigned i = 0; i < instruction.result_count; i++) {
            const Saved &saved = log[(logged + i) & (log.size() - 1)];
            hart.registers[instruction.results[i]] = saved.value;
            producers[instruction.results[i]] = saved.producer;
        }
        if (instruction.writes_memory() && !entry.outcome.faulted)
            hart.undo_store(instruction, entry.outcome);
    }

  private:
    struct Saved {
        uint64_t value;
        Id producer;
    };

    Hart &hart;
    std::array<Id, register_count> producers{};
    std::vector<Saved> log;
    uint64_t logged = 0;
};

} // namespace rvmod::o3
