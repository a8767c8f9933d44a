// The first half of execute: decoded instructions enter their units, in order.
#include "cores/minor/core.hpp"

namespace rvmod::minor {

namespace {

// The scoreboard promises a load's value two cycles after its address, and lets the address
// unit take its operands one cycle early.
constexpr Cycle assumed_load_latency = 2, address_head_start = 1;

} // namespace

void Core::execute(Entry &entry, const Instruction &instruction)
{
    Outcome &outcome = entry.outcome;
    if (on_wrong_path) {
        if (instruction.is_memory()) {
            hart.probe(hart.registers[instruction.rs1] + instruction.immediate, 1, false, outcome);
            outcome.span.last += instruction.access_bytes - 1;
        }
        return;
    }
    instruction.execute(hart, instruction, outcome);
    if (instruction.kind == Kind::Compute)
        return;
    if (instruction.is_memory())
        on_wrong_path = outcome.faulted;
    else if (entry.predicted == Predictor::not_taken)
        on_wrong_path = outcome.next_pc != instruction.next_pc;
    else
        on_wrong_path =
            outcome.next_pc != entry.predicted || outcome.next_pc == instruction.next_pc;
}

[[gnu::cold, gnu::noinline]] void Core::note_issue(Entry &entry)
{
    entry.times.issued_at = entry.times.entered_at = entry.times.ready_at = clock.now;
    entry.times.waited = issue_waited;
    issue_waited = false;
}

[[gnu::cold, gnu::noinline]] bool Core::issue_without_unit(Entry &entry)
{
    const uint64_t number = pipeline.to_issue.number;
    if (number - pipeline.to_commit.number >= most_issued)
        return false;
    if (entry.instruction->kind == Kind::Fence)
        memory_queue.fence = number;
    else
        on_wrong_path = true;
    entry.place = Entry::Place::NeedsNoUnit;
    scoreboard.promise(*entry.instruction, number, clock.now);
    return true;
}

template <bool is_plain> bool Core::try_issue(Entry &entry, const Instruction &instruction)
{
    const bool is_memory = !is_plain && instruction.unit == memory_unit;
    Unit *unit = first_unit[instruction.unit];
    if (!is_plain && unit == nullptr)
        return issue_without_unit(entry);
    const Clock time = clock;
    if (scoreboard.ready_at<is_plain>(instruction) > time.now + (is_memory ? address_head_start : 0))
        return false;
    while (!unit->accepts(time)) {
        unit = unit->next_alike;
        if (unit == nullptr)
            return false;
    }
    Cycle ready = time.now + unit->delay;
    unit->accept(entry, time);
    entry.unit = unit;
    entry.place = is_plain ? Entry::Place::Plain : Entry::Place::InUnit;
    if (is_memory) {
        ready += assumed_load_latency;
        entry.number = pipeline.to_issue.number;
        entry.waits_for = std::max(memory_queue.fence, scoreboard.last_writer(instruction));
    }
    scoreboard.promise<is_plain>(instruction, pipeline.to_issue.number, ready);
    if (!is_plain)
        execute(entry, instruction);
    else if (!on_wrong_path)
        instruction.execute(hart, instruction, entry.outcome);
    return true;
}

void Core::drop_stale()
{
    const bool is_empty = !has_issued_work();
    Cursor &next = pipeline.to_issue;
    for (const uint64_t end = std::min(pipeline.first_fresh, pipeline.to_decode);
         next.number != end; next.advance())
        next.entry->place = Entry::Place::Dropped;
    if (is_empty)
        pipeline.to_commit = next;
}

bool Core::issue()
{
    Cursor &next = pipeline.to_issue;
    if (next.number < pipeline.first_fresh)
        drop_stale();
    unsigned room = width;
    while (next.number != pipeline.to_decode) {
        Entry &entry = *next.entry;
        const Instruction &instruction = *entry.instruction;
        const bool is_plain = instruction.is_plain && explainer == nullptr;
        if (is_plain ? !try_issue<true>(entry, instruction) : !try_issue<false>(entry, instruction)) {
            issue_waited = true;
            break;
        }
        if (!is_plain && explainer != nullptr)
            note_issue(entry);
        next.advance();
        if (--room == 0 || (!is_plain && instruction.unit == memory_unit)) {
            pipeline.decoded.take(next.number, false);
            return true;
        }
    }
    pipeline.decoded.take(next.number, true);
    return room != width;
}

} // namespace rvmod::minor
