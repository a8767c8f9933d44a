#pragma once

#include "cores/o3/scheduler.hpp"

namespace rvmod::o3 {

// Instructions act on the program's state at rename, on the wrong path too, which gives them the
// addresses and branch outcomes that they would have in hardware. A squash takes that back.
class Speculation {
  public:
    Speculation(Hart &program, Window &instructions) : hart(program), window(instructions) {}

    // Also makes the instruction wait for the producers of its sources.
    void apply(Entry &entry)
    {
        const Instruction &instruction = entry.instruction();
        const auto wait_for_source = [&](unsigned i, Link &link) {
            const Id producer = producers[instruction.sources[i]];
            if (producer >= window.oldest && !window[producer].state.written_back)
                Scheduler::wait_for(window[producer], entry, link);
        };
        wait_for_source(0, entry.links[0]);
        wait_for_source(1, entry.links[1]);
        for (size_t i = 2; i < instruction.source_count; i++)
            wait_for_source(i,
                            i == 2 ? entry.links[i] : window.extension_of(entry.id).links[i - 3]);

        unsigned i = 0;
        do {
            const unsigned number = instruction.results[i];
            displaced_by(entry, i) = {hart.registers[number], producers[number]};
            producers[number] = entry.id;
        } while (++i < instruction.result_count);
        hart.execute(instruction, entry.fetched.pc, entry.outcome);
    }

    // Requires that everything younger has been undone.
    void undo(Entry &entry)
    {
        const Instruction &instruction = entry.instruction();
        for (unsigned i = 0; i < instruction.result_count; i++) {
            hart.registers[instruction.results[i]] = displaced_by(entry, i).value;
            producers[instruction.results[i]] = displaced_by(entry, i).producer;
        }
        if (instruction.writes_memory() && !entry.outcome.faulted)
            hart.undo_store(instruction, entry.outcome);
    }

  private:
    Displaced &displaced_by(Entry &entry, unsigned result)
    {
        return result == 0 ? entry.displaced : window.extension_of(entry.id).displaced[result - 1];
    }

    Hart &hart;
    Window &window;
    std::array<Id, register_count> producers{};
};

} // namespace rvmod::o3
