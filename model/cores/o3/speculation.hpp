#pragma once

#include "cores/o3/scheduler.hpp"

namespace rvmod::o3 {

// Instructions act on the program's state at rename, on the wrong path too, which gives them the
// addresses and branch outcomes that they would have in hardware. A squash takes that back.
class Speculation {
  public:
    Speculation(Hart &hart, Window &window)
    {
        producers.fill(window.handle(0));
        hart.journal.set_horizon(window.capacity());
    }

    // Also makes the instruction wait for the producers of its sources.
    template <bool is_plain>
    void apply(Hart &hart, Window &window, Entry &entry, const Instruction &instruction, Id id)
    {
        hart.journal.owner = id;
        wait_for_source(instruction.sources[0], entry, entry.links[0]);
        wait_for_source(instruction.sources[1], entry, entry.links[1]);
        for (size_t i = 2; !is_plain && i < instruction.source_count; i++)
            wait_for_source(instruction.sources[i], entry, window.rarities_of(id).links[i - 2]);

        const unsigned result = instruction.results[0];
        entry.displaced_producer = producers[result];
        entry.displaced_value = hart.registers[result];
        producers[result] = {&entry, id};
        if (!is_plain && instruction.result_count > 1)
            displace_further_results(hart, entry);
        instruction.execute(hart, instruction, entry.outcome);
    }

    // Requires that its part of the journal, and everything younger, has been undone.
    void undo(Hart &hart, const Entry &entry)
    {
        const unsigned result = entry.instruction->results[0];
        producers[result] = entry.displaced_producer;
        hart.registers[result] = entry.displaced_value;
    }

  private:
    void wait_for_source(unsigned source, Entry &waiter, Link &link)
    {
        if (const Handle &producer = producers[source]; producer.is_pending())
            Scheduler::wait_for(*producer.entry, waiter, link);
    }

    [[gnu::cold, gnu::noinline]] void displace_further_results(Hart &hart, Entry &entry)
    {
        for (unsigned i = 1; i < entry.instruction->result_count; i++) {
            const unsigned result = entry.instruction->results[i];
            hart.journal.save(&hart.registers[result]);
            hart.journal.save(&producers[result], sizeof(Handle));
            producers[result] = entry.handle();
        }
    }

    std::array<Handle, register_count> producers{};
};

} // namespace rvmod::o3
