// The in-order core: its execute stage, and the clock that drives it and the front end.
#include <algorithm>
#include <numeric>

#include "cores/core.hpp"
#include "cores/minor/front_end.hpp"
#include "cores/minor/memory_queue.hpp"
#include "cores/minor/scoreboard.hpp"
#include "cores/minor/units.hpp"

namespace rvmod::minor {

namespace {

// The scoreboard promises a load's value two cycles after its address, and lets the address
// unit take its operands one cycle early.
constexpr Cycle assumed_load_latency = 2, address_head_start = 1;
constexpr Cycle decode_to_commit = 2;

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
    bool can_leave_unit(const Entry &entry) const;
    bool leave_unit(Entry &entry, bool is_stale);
    void retire(Entry &entry);
    void resolve(Entry &entry);
    void remove_oldest();
    bool issue();
    bool try_issue(Entry &entry);
    Unit *free_unit(const Instruction &instruction);
    bool could_move_next_cycle();

    bool has_issued_work() const { return pipeline.to_commit != pipeline.to_issue; }
    MemoryQueue::Context context() const { return {ticks(clock.now), stream, pipeline.to_commit}; }

    Hart &hart;
    Explainer *explainer;
    unsigned width;
    size_t most_issued;
    MemorySystem memory;
    Pipeline pipeline;
    FrontEnd front_end;
    MemoryQueue memory_queue;
    std::vector<std::vector<Unit>> units; // by kind
    Unit address_unit{1, 1};
    Scoreboard scoreboard;
    Resolution resolved;
    Clock clock;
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
    : hart(program), explainer(observer), width(machine.minor.width),
      most_issued(most_in_flight(machine) + size_t{16} * width), memory(machine),
      pipeline(most_issued, width), front_end(pipeline, program, memory, machine),
      memory_queue(memory, machine.minor)
{
    for (const UnitShape &shape : machine.units)
        units.emplace_back(shape.count, Unit(shape.delay, shape.interval));
}

Unit *Core::free_unit(const Instruction &instruction)
{
    if (instruction.unit == no_unit)
        return address_unit.accepts(clock) ? &address_unit : nullptr;
    for (Unit &unit : units[instruction.unit])
        if (unit.accepts(clock))
            return &unit;
    return nullptr;
}

bool Core::try_issue(Entry &entry)
{
    const Instruction &instruction = entry.instruction();
    const bool is_memory = instruction.is_memory();
    Cycle ready = clock.now;
    entry.unit = nullptr;
    if (instruction.unit != no_unit || is_memory) {
        if (scoreboard.ready_at(instruction) > clock.now + (is_memory ? address_head_start : 0)) {
            issue_wait = Wait::Operands;
            return false;
        }
        entry.unit = free_unit(instruction);
        if (entry.unit == nullptr) {
            issue_wait = Wait::Unit;
            return false;
        }
        entry.unit->accept(entry, clock);
        ready += entry.unit->delay;
    } else if (entry.number - pipeline.to_commit >= most_issued) {
        return false;
    } else if (instruction.kind == Kind::Fence) {
        memory_queue.fence = entry.number;
    }
    if (is_memory) {
        ready += assumed_load_latency;
        entry.waits_for = std::max(memory_queue.fence, scoreboard.last_writer(instruction));
    }
    scoreboard.promise(instruction, entry.number, ready);
    entry.issued_at = clock.now;
    entry.wait = issue_wait;
    entry.dropped = entry.in_memory_queue = false;
    issue_wait = Wait::None;

    const Fetched &fetched = entry.fetched;
    Outcome &outcome = entry.outcome;
    if (on_wrong_path) {
        outcome.address = hart.registers[instruction.rs1] + instruction.immediate;
        const AddressSpace::Page *page = is_memory ? hart.memory.find(outcome.address) : nullptr;
        outcome.faulted = page == nullptr;
        outcome.physical = outcome.faulted ? 0 : page->physical(outcome.address);
        return true;
    }
    hart.execute(instruction, fetched.pc, outcome);
    if (instruction.kind != Kind::Compute) {
        const bool jumped = outcome.next_pc != fetched.pc + instruction.size;
        on_wrong_path = outcome.faulted || instruction.kind == Kind::Serializing ||
                        outcome.next_pc != fetched.predicted_pc ||
                        jumped != fetched.predicted_taken;
    }
    return true;
}

bool Core::issue()
{
    unsigned count = 0;
    while (pipeline.to_issue != pipeline.to_decode) {
        Entry &entry = pipeline.entries[pipeline.to_issue];
        if (entry.stream != stream) {
            entry.dropped = true;
            pipeline.to_commit += has_issued_work() ? 0 : 1;
            pipeline.to_issue++;
            continue;
        }
        if (!try_issue(entry)) {
            pipeline.decoded.take_up_to(entry);
            return count != 0;
        }
        pipeline.to_issue++;
        if (++count == width || entry.instruction().is_memory()) {
            pipeline.decoded.take_through(entry);
            return true;
        }
    }
    pipeline.decoded.take_all();
    return count != 0;
}

// An access need not be the oldest instruction: it is enough that its operands have committed.
bool Core::start_access_early()
{
    if (!address_unit.offers_oldest(clock.running) || !memory_queue.accepts())
        return false;
    Entry &entry = *address_unit.oldest();
    const bool fenced = memory_queue.fence != 0 && memory_queue.fence < entry.number;
    if (entry.stream != stream || fenced || pipeline.to_commit <= entry.waits_for)
        return false;
    const Instruction &instruction = entry.instruction();
    const bool skipped = entry.outcome.faulted;
    memory_queue.accept({entry.number, skipped ? 0 : entry.outcome.physical, stream,
                         instruction.access_bytes, instruction.kind, skipped},
                        context());
    entry.in_memory_queue = true;
    address_unit.release(clock);
    return true;
}

// For the oldest instruction, which is the oldest of its unit too.
bool Core::can_leave_unit(const Entry &entry) const
{
    if (entry.in_memory_queue)
        return memory_queue.can_commit(entry.number);
    return entry.unit == nullptr || entry.unit->offers_oldest(clock.running);
}

void Core::remove_oldest()
{
    do
        pipeline.to_commit++;
    while (has_issued_work() && pipeline.entries[pipeline.to_commit].dropped);
}

void Core::resolve(Entry &entry)
{
    const Fetched &fetched = entry.fetched;
    const Instruction &instruction = entry.instruction();
    const uint64_t next_pc = entry.outcome.faulted ? fetched.pc : entry.outcome.next_pc;
    const bool restarts = entry.outcome.faulted || instruction.kind == Kind::Serializing;
    const bool jumped = next_pc != fetched.pc + instruction.size;
    Resolution::Verdict verdict = Resolution::MissedJump;
    if (fetched.predicted_taken && !restarts) {
        verdict = next_pc == fetched.predicted_pc ? Resolution::Correct : Resolution::WrongTarget;
        verdict = jumped ? verdict : Resolution::FalseJump;
    } else if (!jumped && !restarts) {
        return;
    }
    resolved = {verdict, &instruction, entry.number, next_pc};
    if (resolved.redirects()) {
        stream++;
        on_wrong_path = false;
        issue_wait = Wait::None;
    }
}

void Core::retire(Entry &entry)
{
    const Instruction &instruction = entry.instruction();
    last_pc = entry.fetched.pc;
    if (entry.outcome.faulted) {
        hart.handle_fault(instruction, last_pc, entry.outcome.address);
        return resolve(entry);
    }
    if (instruction.kind >= Kind::Branch) {
        if (instruction.kind == Kind::Serializing)
            hart.execute_serializing(instruction, last_pc, clock.now);
        resolve(entry);
    }
    hart.retired++;
    if (explainer != nullptr)
        explainer->commit(entry.fetched, entry.wait, entry.issued_at, clock.now, decode_to_commit);
}

// False if the oldest instruction, which is not in the memory queue, must stay where it is.
bool Core::leave_unit(Entry &entry, bool is_stale)
{
    if (entry.unit != nullptr) {
        if (!entry.unit->offers_oldest(clock.running) || (entry.unit == &address_unit && !is_stale))
            return false;
        entry.unit->release(clock);
    } else if (entry.instruction().kind == Kind::Fence) {
        if (is_stale)
            memory_queue.lift_fence(entry.number);
        else if (memory_queue.buffer_has_room())
            memory_queue.commit_fence(entry.number);
        else
            return false;
    }
    return true;
}

void Core::commit()
{
    // While the oldest instruction waits for memory the stage rests, and no access starts early.
    const Entry &first = pipeline.entries[pipeline.to_commit];
    if (first.in_memory_queue && !memory_queue.can_commit(first.number))
        return;
    unsigned count = 0;
    bool committed_access = false;
    do {
        Entry &oldest = pipeline.entries[pipeline.to_commit];
        const bool is_stale = oldest.stream != stream;
        if (oldest.in_memory_queue && !committed_access && memory_queue.can_commit(oldest.number)) {
            committed_access = !is_stale;
            oldest.wait = memory_queue.oldest_missed() ? Wait::CacheMiss : oldest.wait;
            if (is_stale)
                memory_queue.discard();
            else
                memory_queue.commit();
        } else if (start_access_early()) {
            continue;
        } else if (oldest.in_memory_queue || !leave_unit(oldest, is_stale)) {
            return;
        }
        // Any other promise has come due by now.
        if (is_stale || oldest.in_memory_queue)
            scoreboard.settle(oldest.instruction(), oldest.number);
        if (!is_stale) {
            retire(oldest);
            count += oldest.unit != nullptr ? 1 : 0;
        }
        remove_oldest();
    } while (has_issued_work() && !resolved.redirects() && count < width);
}

bool Core::could_move_next_cycle()
{
    const auto is_moving = [&](const Unit &unit) { return unit.is_moving(clock.running); };
    const auto is_stalled = [&](const Unit &unit) { return unit.offers_oldest(clock.running); };
    if (memory_queue.has_work() || is_moving(address_unit) ||
        (has_issued_work() && can_leave_unit(pipeline.entries[pipeline.to_commit])))
        return true;
    for (const std::vector<Unit> &kind : units)
        if (std::any_of(kind.begin(), kind.end(), is_moving))
            return true;
    const Entry &next = pipeline.entries[pipeline.to_issue];
    if (pipeline.to_issue == pipeline.to_decode || next.bundle != pipeline.decoded.taken ||
        scoreboard.ready_at(next.instruction()) > clock.now + 1)
        return false;
    if (next.instruction().unit == no_unit)
        return next.instruction().is_memory() && !is_stalled(address_unit);
    const std::vector<Unit> &kind = units[next.instruction().unit];
    return !std::all_of(kind.begin(), kind.end(), is_stalled);
}

// Returns whether a cache answered; an invitation to retry does not wake the core.
bool Core::deliver_notices()
{
    bool answered = false;
    for (Notice notice{}; memory.poll(ticks(clock.now), notice);) {
        if (notice.port == instruction_port)
            front_end.on_notice(notice);
        else
            memory_queue.on_notice(notice);
        answered = answered || !notice.is_retry;
    }
    return answered;
}

// Returns whether anything moved.
bool Core::tick()
{
    const Resolution resolved_before = resolved;
    resolved.verdict = Resolution::None;
    memory_queue.step(context());
    const Entry *addressing = address_unit.oldest();
    if (has_issued_work())
        commit();
    bool active = resolved.verdict != Resolution::None || address_unit.oldest() != addressing;
    active = issue() || active;
    clock.running++;
    return front_end.tick(clock.now, resolved_before) || active;
}

// With nothing to do the core stops its clock, and loses a cycle when an answer restarts it.
void Core::sleep_until_woken()
{
    while (memory.next_event() != never) {
        clock.now = std::max(clock.now + 1, cycles_covering(memory.next_event()));
        if (deliver_notices())
            return;
    }
}

Cycle Core::run(Cycle limit)
{
    bool woken = false;
    for (; !hart.exit_status(); clock.now++) {
        if (clock.now >= limit)
            throw endless(limit, last_pc);
        const bool answered = deliver_notices() || woken;
        woken = !tick() && !answered && !could_move_next_cycle();
        if (woken)
            sleep_until_woken();
    }
    return clock.now;
}

} // namespace

} // namespace rvmod::minor

rvmod::Cycle rvmod::run_on_minor(Hart &hart, const Machine &machine, Cycle limit,
                                 Explainer *explainer)
{
    return minor::Core(hart, machine, explainer).run(limit);
}
