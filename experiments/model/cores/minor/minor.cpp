// The in-order core: its execute stage, and the clock that drives it and the front end.
#include <algorithm>
#include <numeric>

#include "cores/core.hpp"
#include "cores/minor/front_end.hpp"
#include "cores/minor/memory_queue.hpp"
#include "cores/minor/units.hpp"

namespace rvmod::minor {

namespace {

// The scoreboard promises a load's value two cycles after its address, and lets the address
// unit take its operands one cycle early.
constexpr Cycle assumed_load_latency = 2, address_head_start = 1;
constexpr Cycle decode_to_commit = 2;

struct InFlight {
    Fetched fetched;
    Outcome outcome;
    Unit *unit;
    uint64_t waits_for; // an access may start once this instruction has committed
    Cycle issued_at;
    Wait wait;
    bool in_memory_queue;
};

struct RegisterStatus {
    Cycle ready = 0;
    uint64_t writer = 0;
};

class Core {
  public:
    Core(Hart &program, const Machine &machine, Explainer *observer);
    Cycle run(Cycle limit);

  private:
    bool tick();
    bool deliver_notices();
    void sleep_until_woken();
    void commit();
    bool start_access_early();
    void start_access(InFlight &entry);
    bool can_leave_unit(const InFlight &entry) const;
    void retire(InFlight &entry);
    void remove_oldest();
    bool issue();
    bool try_issue(const Fetched &fetched);
    bool sources_ready(const Instruction &instruction, Cycle when) const;
    bool could_move_next_cycle() const;

    MemoryQueue::Context context() const
    {
        return {ticks(now), stream, in_flight.empty() ? 0 : in_flight.front().fetched.number};
    }
    size_t kind_of_unit(const Instruction &instruction) const
    {
        return instruction.is_memory() ? first_unit.size() - 2 : instruction.unit;
    }

    Hart &hart;
    Explainer *explainer;
    unsigned width;
    MemorySystem memory;
    FrontEnd front_end;
    MemoryQueue memory_queue;
    std::vector<Unit> units;
    std::vector<size_t> first_unit; // of each kind; the address unit is the last kind
    Ring<InFlight> in_flight;
    Ring<InFlight *> addressing;
    std::array<RegisterStatus, register_count> scoreboard{};
    std::optional<Resolution> resolved, resolved_before;
    Cycle now = 0;
    uint64_t last_pc = 0;
    uint32_t stream = 1;
    Wait issue_wait = Wait::None;
    // Instructions act on the program's state at issue, until one is found to redirect the fetch.
    bool on_wrong_path = false;
};

size_t most_in_flight(const Machine &machine)
{
    // Instructions that need no unit are bounded only by this.
    const size_t spare = 64 + machine.minor.accesses_in_flight;
    return std::accumulate(machine.units.begin(), machine.units.end(), spare,
                           [](size_t sum, const UnitShape &unit) {
                               return sum + size_t{unit.count} * (unit.delay + 1);
                           });
}

Core::Core(Hart &program, const Machine &machine, Explainer *observer)
    : hart(program), explainer(observer), width(machine.minor.width), memory(machine),
      front_end(program, memory, machine), memory_queue(memory, machine.minor),
      in_flight(most_in_flight(machine)), addressing(4)
{
    for (const UnitShape &shape : machine.units) {
        first_unit.push_back(units.size());
        for (unsigned i = 0; i < shape.count; i++)
            units.emplace_back(shape.delay, shape.interval);
    }
    first_unit.push_back(units.size());
    units.emplace_back(1, 1);
    first_unit.push_back(units.size());
}

bool Core::sources_ready(const Instruction &instruction, Cycle when) const
{
    for (unsigned i = 0; i < instruction.source_count; i++)
        if (scoreboard[instruction.sources[i]].ready > when)
            return false;
    return true;
}

bool Core::try_issue(const Fetched &fetched)
{
    const Instruction &instruction = *fetched.instruction;
    const bool is_memory = instruction.is_memory();
    Unit *unit = nullptr;
    Cycle ready = now;
    if (in_flight.full())
        return false;
    if (is_memory || instruction.unit != no_unit) {
        if (!sources_ready(instruction, now + (is_memory ? address_head_start : 0))) {
            issue_wait = Wait::Operands;
            return false;
        }
        const size_t kind = kind_of_unit(instruction);
        Unit *const end = units.data() + first_unit[kind + 1];
        for (unit = units.data() + first_unit[kind]; unit != end && !unit->accepts(now);)
            unit++;
        if (unit == end) {
            issue_wait = Wait::Unit;
            return false;
        }
        unit->accept(fetched.number, now);
        ready += unit->delay + (is_memory ? assumed_load_latency : 0);
    }

    InFlight &entry = in_flight.extend();
    entry = {fetched, {fetched.predicted_pc}, unit, memory_queue.fence, now, issue_wait, false};
    issue_wait = Wait::None;
    if (is_memory) {
        for (unsigned i = 0; i < instruction.source_count; i++)
            entry.waits_for = std::max(entry.waits_for, scoreboard[instruction.sources[i]].writer);
        entry.outcome.address = hart.registers[instruction.rs1] + instruction.immediate;
        addressing.push(&entry);
    } else if (instruction.kind == Kind::Fence) {
        memory_queue.fence = fetched.number;
    }
    for (unsigned i = 0; i < instruction.result_count; i++)
        scoreboard[instruction.results[i]] = {ready, fetched.number};

    if (!on_wrong_path) {
        entry.outcome = hart.execute(instruction, fetched.pc);
        const bool jumped = entry.outcome.next_pc != fetched.pc + instruction.size;
        on_wrong_path = entry.outcome.faulted || instruction.kind == Kind::Serializing ||
                        entry.outcome.next_pc != fetched.predicted_pc ||
                        jumped != fetched.predicted_taken;
    }
    return true;
}

bool Core::issue()
{
    BundleQueue &input = front_end.decoded;
    unsigned count = 0;
    bool issued_access = false;
    for (; !input.empty() && count < width && !issued_access; input.advance()) {
        const Fetched *fetched = input.peek();
        if (fetched == nullptr || fetched->stream != stream)
            continue;
        if (!try_issue(*fetched))
            break;
        count++;
        issued_access = fetched->instruction->is_memory();
    }
    return count != 0;
}

void Core::start_access(InFlight &entry)
{
    const Instruction &instruction = *entry.fetched.instruction;
    Access access{entry.fetched.number, 0, stream, instruction.access_bytes, instruction.kind};
    access.skipped = entry.outcome.faulted || hart.memory.find(entry.outcome.address) == nullptr;
    if (!access.skipped)
        access.address = hart.memory.physical(entry.outcome.address);
    memory_queue.accept(access, context());
    entry.in_memory_queue = true;
    entry.unit->release();
    addressing.pop_front();
}

// An access need not be the oldest instruction: it is enough that its operands have committed.
bool Core::start_access_early()
{
    if (addressing.empty() || !memory_queue.accepts())
        return false;
    InFlight &entry = *addressing.front();
    const uint64_t number = entry.fetched.number;
    const bool fenced = memory_queue.fence != 0 && memory_queue.fence < number;
    if (!entry.unit->offers(number) || entry.fetched.stream != stream || fenced ||
        in_flight.front().fetched.number <= entry.waits_for)
        return false;
    start_access(entry);
    return true;
}

bool Core::can_leave_unit(const InFlight &entry) const
{
    if (entry.in_memory_queue)
        return memory_queue.can_commit(entry.fetched.number);
    return entry.unit == nullptr || entry.unit->offers(entry.fetched.number);
}

void Core::remove_oldest()
{
    const Fetched &fetched = in_flight.front().fetched;
    for (unsigned i = 0; i < fetched.instruction->result_count; i++) {
        RegisterStatus &status = scoreboard[fetched.instruction->results[i]];
        if (status.writer == fetched.number)
            status = {};
    }
    in_flight.pop_front();
}

void Core::retire(InFlight &entry)
{
    const Fetched &fetched = entry.fetched;
    const Instruction &instruction = *fetched.instruction;
    uint64_t next_pc = entry.outcome.next_pc;
    const bool restarts = entry.outcome.faulted || instruction.kind == Kind::Serializing;
    if (entry.outcome.faulted) {
        hart.handle_fault(instruction, fetched.pc, entry.outcome.address);
        next_pc = fetched.pc;
    } else {
        if (instruction.kind == Kind::Serializing)
            hart.execute_serializing(instruction, fetched.pc, now);
        hart.retired++;
        if (explainer != nullptr)
            explainer->commit(fetched, entry.wait, entry.issued_at, now, decode_to_commit);
    }
    last_pc = fetched.pc;

    const bool jumped = next_pc != fetched.pc + instruction.size;
    Resolution::Verdict verdict = Resolution::MissedJump;
    if (fetched.predicted_taken && !restarts) {
        verdict = next_pc == fetched.predicted_pc ? Resolution::Correct : Resolution::WrongTarget;
        verdict = jumped ? verdict : Resolution::FalseJump;
    } else if (!jumped && !restarts) {
        return;
    }
    resolved = Resolution{verdict, &instruction, fetched.number, next_pc};
    if (verdict != Resolution::Correct) {
        stream++;
        on_wrong_path = false;
        issue_wait = Wait::None;
    }
}

void Core::commit()
{
    // While the oldest instruction waits for memory the stage rests, and no access starts early.
    if (in_flight.empty() ||
        (in_flight.front().in_memory_queue && !can_leave_unit(in_flight.front())))
        return;
    const uint32_t stream_at_start = stream;
    unsigned count = 0;
    bool committed_access = false;
    while (!in_flight.empty() && stream == stream_at_start && count < width) {
        InFlight &oldest = in_flight.front();
        const Instruction &instruction = *oldest.fetched.instruction;
        const bool is_stale = oldest.fetched.stream != stream;
        if (oldest.in_memory_queue && !committed_access && can_leave_unit(oldest)) {
            committed_access = !is_stale;
            oldest.wait = memory_queue.oldest_missed() ? Wait::CacheMiss : oldest.wait;
            if (is_stale)
                memory_queue.discard();
            else
                memory_queue.commit();
        } else if (start_access_early()) {
            continue;
        } else if (oldest.in_memory_queue || !can_leave_unit(oldest) ||
                   (instruction.is_memory() && !is_stale)) {
            return;
        } else if (instruction.kind == Kind::Fence) {
            if (is_stale)
                memory_queue.lift_fence(oldest.fetched.number);
            else if (memory_queue.buffer_has_room())
                memory_queue.commit_fence(oldest.fetched.number);
            else
                return;
        } else if (oldest.unit != nullptr) {
            oldest.unit->release();
            if (instruction.is_memory())
                addressing.pop_front();
        }
        if (!is_stale) {
            retire(oldest);
            count += oldest.unit != nullptr ? 1 : 0;
        }
        remove_oldest();
    }
}

bool Core::could_move_next_cycle() const
{
    if (memory_queue.has_work() || (!in_flight.empty() && can_leave_unit(in_flight.front())))
        return true;
    const Fetched *next = front_end.decoded.empty() ? nullptr : front_end.decoded.peek();
    if (next == nullptr || (!next->instruction->is_memory() && next->instruction->unit == no_unit))
        return false;
    const size_t kind = kind_of_unit(*next->instruction);
    return sources_ready(*next->instruction, now + 1) &&
           !std::all_of(units.data() + first_unit[kind], units.data() + first_unit[kind + 1],
                        [](const Unit &unit) { return unit.is_stalled(); });
}

// Returns whether a cache answered; an invitation to retry does not wake the core.
bool Core::deliver_notices()
{
    bool answered = false;
    for (Notice notice{}; memory.poll(ticks(now), notice);) {
        if (notice.port == instruction_port)
            front_end.on_notice(notice);
        else
            memory_queue.on_notice(notice);
        answered = answered || !notice.is_retry;
    }
    return answered;
}

// Returns whether the clock must keep running.
bool Core::tick()
{
    resolved_before = resolved;
    resolved.reset();
    memory_queue.step(context());
    const size_t addressing_before = addressing.size();
    commit();
    bool active = resolved.has_value() || addressing.size() != addressing_before;
    active = issue() || active;
    for (Unit &unit : units)
        if (!unit.is_empty())
            active = unit.step() || active;
    active = active || could_move_next_cycle();
    return front_end.tick(now, resolved_before) || active;
}

// With nothing to do the core stops its clock, and loses a cycle when an answer restarts it.
void Core::sleep_until_woken()
{
    while (memory.next_event() != never) {
        now = std::max(now + 1, cycles_covering(memory.next_event()));
        if (deliver_notices())
            return;
    }
}

Cycle Core::run(Cycle limit)
{
    bool woken = false;
    for (; !hart.exit_status(); now++) {
        if (now >= limit)
            throw endless(limit, last_pc);
        const bool answered = deliver_notices() || woken;
        woken = !tick() && !answered;
        if (woken)
            sleep_until_woken();
    }
    return now;
}

} // namespace

} // namespace rvmod::minor

rvmod::Cycle rvmod::run_on_minor(Hart &hart, const Machine &machine, Cycle limit,
                                 Explainer *explainer)
{
    return minor::Core(hart, machine, explainer).run(limit);
}
