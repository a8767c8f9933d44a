// The out-of-order core: rename, dispatch, execute and commit, and the signals between them.
#include <algorithm>
#include <tuple>

#include "cores/core.hpp"
#include "cores/o3/memory_queues.hpp"
#include "cores/o3/speculation.hpp"

namespace rvmod::o3 {

namespace {

constexpr Cycle trap_latency = 14, write_back_to_commit = 2, decode_to_commit = 6;
constexpr int architectural_registers = 33; // x0 to x31, and one for micro-operations

// Counts of instructions, or of free places for them.
struct Tally {
    int all = 0, loads = 0, stores = 0;

    void count(const Instruction &instruction)
    {
        all++;
        loads += instruction.kind == Kind::Load ? 1 : 0;
        stores += instruction.writes_memory() ? 1 : 0;
    }
};

struct Squash {
    Id culprit, after; // a branch stays, but a load that ran too early goes too
    Redirect redirect;
};

// Every stage reads what the others wrote in the previous cycle.
struct Signals {
    std::optional<Squash> found;      // by execute, for commit
    std::optional<Redirect> redirect; // by commit, for everyone
    Id squash_after = 0, committed = 0, start_held = 0;
    uint64_t committed_number = 0;
    int freed_registers = 0;
    bool still_squashing = false, rename_stalls = false, dispatch_stalls = false;
    Tally dispatched;

    void clear()
    {
        found.reset();
        redirect.reset();
        committed = start_held = committed_number = 0;
        freed_registers = 0;
        rename_stalls = false;
        dispatched = {};
    }
};

class Core {
  public:
    Core(Hart &program, const Machine &machine, Explainer *observer);
    Cycle run(Cycle limit);

  private:
    void deliver_notices();
    void undo_after(Id kept);
    void rename(unsigned decoded);
    unsigned rename_some(int room);
    void dispatch();
    bool dispatch_one(Id id);
    void execute(Id id);
    void report_squash(const Squash &squash);
    void execute_and_issue();
    void begin_squash(const Squash &squash);
    bool commit_oldest(unsigned already_committed);
    void commit();
    bool has_settled(unsigned decoded);

    Hart &hart;
    Explainer *explainer;
    O3Shape shape;
    MemorySystem memory;
    FrontEnd front_end;
    Window window;
    Speculation speculation;
    StoreSets store_sets;
    Scheduler scheduler;
    MemoryQueues queues;
    std::array<Signals, 2> latches;
    Signals *before = latches.data(), *signals = &latches[1];
    Cycle now = 0;

    // Rename learns of free places late, so it subtracts what it has sent since.
    StageInput rename_input;
    Tally known_free, undispatched;
    int known_free_reorder, free_registers;
    bool known_empty = true, after_serializing = false, news_for_rename = false;
    unsigned renamed_now = 0, renamed_before = 0;

    StageInput dispatch_input;
    Id next_to_dispatch = 1, last_fence = 0;
    Ring<Id> finished;

    Id next_to_buffer = 1;
    unsigned buffered = 0;
    Cycle resume_commit_at = 0, trap_ends = not_yet;
    Redirect after_trap{};
    uint64_t last_pc = 0;
};

Core::Core(Hart &program, const Machine &machine, Explainer *observer)
    : hart(program), explainer(observer), shape(machine.o3), memory(machine),
      front_end(program, memory, machine),
      window(size_t{2} * (shape.reorder_entries + 4 * shape.width)),
      speculation(program, window.capacity()), scheduler(window, store_sets, machine),
      queues(window, scheduler, program, memory, shape), known_free{scheduler.free_entries,
                                                                    queues.free_loads(),
                                                                    queues.free_stores()},
      known_free_reorder(static_cast<int>(shape.reorder_entries)),
      free_registers(static_cast<int>(shape.integer_registers) - architectural_registers),
      finished(2 * window.capacity())
{
}

void Core::deliver_notices()
{
    for (Notice notice{}; memory.poll(ticks(now), notice);) {
        if (notice.port == instruction_port) {
            front_end.on_notice(notice);
        } else if (const Id load = queues.on_notice(notice)) {
            window[load].executed = true;
            window[load].wait = notice.missed ? Wait::CacheMiss : window[load].wait;
            finished.push(load);
        }
    }
}

void Core::undo_after(Id kept)
{
    for (Id id = window.next - 1; id > kept && id >= window.oldest; id--) {
        Entry &entry = window[id];
        if (entry.squashed)
            continue;
        speculation.undo(entry);
        scheduler.leave_queue(entry);
        entry.squashed = true;
        free_registers += entry.instruction().result_count;
    }
    queues.squash_after(kept);
}

unsigned Core::rename_some(int room)
{
    const unsigned limit =
        std::min({rename_input.available(), shape.width, static_cast<unsigned>(room)});
    unsigned count = 0;
    for (; count < limit && !after_serializing && !window.full(); count++) {
        const Instruction &instruction = *front_end.oldest().instruction;
        if ((instruction.kind == Kind::Load && known_free.loads <= undispatched.loads) ||
            (instruction.writes_memory() && known_free.stores <= undispatched.stores) ||
            free_registers < instruction.result_count)
            break;
        const Id id = window.next++;
        Entry &entry = window[id];
        entry.fetched = front_end.oldest();
        front_end.take_oldest();
        entry.may_commit = not_yet;
        entry.first_waiter = 0;
        entry.unmet = 0;
        entry.wait = Wait::None;
        entry.squashed = entry.in_reorder_buffer = entry.in_issue_queue = false;
        entry.executed = entry.written_back = false;
        speculation.apply(id, entry);
        undispatched.count(instruction);
        free_registers -= instruction.result_count;
        after_serializing = instruction.kind == Kind::Serializing;
    }
    return count;
}

void Core::rename(unsigned decoded)
{
    const bool drained = known_empty && undispatched.all == 0;
    undispatched.all -= before->dispatched.all;
    undispatched.loads -= before->dispatched.loads;
    undispatched.stores -= before->dispatched.stores;
    renamed_now = 0;
    if (before->redirect) {
        undo_after(before->squash_after);
        rename_input = {};
    } else {
        const int room = std::min(known_free_reorder, known_free.all) - undispatched.all;
        const bool stalls =
            before->dispatch_stalls || room <= 0 ||
            (known_free.loads <= undispatched.loads && known_free.stores <= undispatched.stores);
        after_serializing = after_serializing && !drained;
        renamed_now = stalls ? 0 : rename_some(room);
        rename_input.finish_cycle(renamed_now);
        signals->rename_stalls = stalls || rename_input.held != 0;
    }
    // A serializing instruction on the wrong path holds nothing up once it is squashed.
    after_serializing = after_serializing && !window[window.next - 1].squashed;
    rename_input.arriving = decoded;
    free_registers += before->freed_registers;
}

bool Core::dispatch_one(Id id)
{
    Entry &entry = window[id];
    const Instruction &instruction = entry.instruction();
    if (entry.squashed)
        return true;
    if (scheduler.free_entries == 0 ||
        (instruction.kind == Kind::Load && queues.free_loads() == 0) ||
        (instruction.writes_memory() && queues.free_stores() == 0))
        return false;
    if (instruction.is_memory())
        queues.add(id);
    if (instruction.kind == Kind::Serializing || instruction.kind == Kind::Fence ||
        instruction.kind == Kind::Atomic) {
        scheduler.dispatch_held(id);
        entry.may_commit = now;
        if (instruction.kind == Kind::Atomic)
            store_sets.store_dispatched(entry.fetched.pc, id);
        last_fence = instruction.orders_later_accesses() ? id : last_fence;
        return true;
    }
    Id follows = 0;
    if (instruction.is_memory())
        follows = window.is_pending(last_fence) ? last_fence
                                                : store_sets.store_to_follow(entry.fetched.pc);
    scheduler.dispatch(id, follows);
    if (instruction.kind == Kind::Store)
        store_sets.store_dispatched(entry.fetched.pc, id);
    return true;
}

void Core::dispatch()
{
    const bool squashing = before->redirect || before->still_squashing;
    const bool stalls =
        !before->redirect && (before->still_squashing || scheduler.free_entries == 0);
    unsigned limit = stalls ? 0 : std::min(dispatch_input.available(), shape.width);
    if (squashing)
        limit = dispatch_input.total();
    unsigned count = 0;
    for (; count < limit && dispatch_one(next_to_dispatch); count++)
        signals->dispatched.count(window[next_to_dispatch++].instruction());
    dispatch_input.finish_cycle(count);
    dispatch_input.arriving = renamed_before;
    signals->dispatch_stalls = stalls || dispatch_input.held != 0;
}

void Core::report_squash(const Squash &squash)
{
    if (!signals->found || squash.culprit < signals->found->culprit)
        signals->found = squash;
}

void Core::execute(Id id)
{
    Entry &entry = window[id];
    const Fetched &fetched = entry.fetched;
    const Instruction &instruction = entry.instruction();
    if (instruction.is_control()) {
        if (entry.outcome.next_pc != fetched.predicted_pc) {
            // gem5 24.0 reports every mispredicted compressed branch as taken.
            const bool taken =
                instruction.kind != Kind::Branch || entry.outcome.next_pc != fetched.pc + 4;
            report_squash({id, id, {fetched.number, entry.outcome.next_pc, true, taken}});
        }
    } else if (instruction.is_memory() && !entry.outcome.faulted) {
        if (instruction.kind == Kind::Load) {
            entry.executed = queues.execute_load(id, now);
            if (entry.executed)
                scheduler.finishing(now + 1).push_back(id);
            return;
        }
        if (const Id load = queues.execute_store(id)) {
            const Fetched &early = window[load].fetched;
            if (!signals->found || signals->found->culprit > id)
                store_sets.learn(fetched.pc, early.pc);
            report_squash({load, load - 1, {early.number - 1, early.pc, false, false}});
        }
        if (instruction.kind == Kind::Atomic)
            return queues.start_atomic();
    } else if (instruction.kind == Kind::Serializing && instruction.op != Op::Ecall) {
        hart.execute_serializing(instruction, fetched.pc, now);
    }
    entry.executed = true;
    finished.push(id);
}

void Core::execute_and_issue()
{
    std::vector<Id> &due = scheduler.finishing(now);
    news_for_rename = before->redirect.has_value() || queues.changed;
    queues.changed = false;
    for (const Id id : due) {
        if (window.is_live(id) && window[id].executed) {
            finished.push(id); // a load that a store answered in the previous cycle
            continue;
        }
        news_for_rename = true;
        if (window.is_live(id))
            execute(id);
    }
    due.clear();

    for (unsigned count = 0; count < shape.width && !finished.empty(); count++) {
        const Id id = finished.front();
        finished.pop_front();
        if (!window.is_live(id))
            continue;
        window[id].may_commit = now + write_back_to_commit;
        if (!window[id].outcome.faulted)
            scheduler.write_back(id);
    }
    scheduler.issue();

    queues.write_stores(ticks(now));
    if (before->committed != 0)
        queues.commit_through(before->committed);
    if (before->start_held != 0)
        scheduler.make_ready(before->start_held);
    if (news_for_rename)
        known_free = {scheduler.free_entries, queues.free_loads(), queues.free_stores()};
}

// The reorder buffer marks one group of entries a cycle, and commit rests until it is through.
void Core::begin_squash(const Squash &squash)
{
    unsigned doomed = 0;
    for (Id id = std::max(squash.after + 1, window.oldest); id < next_to_buffer; id++)
        doomed += window[id].in_reorder_buffer ? 1 : 0;
    resume_commit_at = now + std::max(1U, (doomed + shape.width - 1) / shape.width);
    signals->redirect = squash.redirect;
    signals->squash_after = squash.after;
}

bool Core::commit_oldest(unsigned already_committed)
{
    const Id id = window.oldest;
    Entry &entry = window[id];
    const Instruction &instruction = entry.instruction();
    const Fetched &fetched = entry.fetched;
    if (entry.may_commit > now)
        return false;
    if (!entry.executed || entry.outcome.faulted || instruction.op == Op::Ecall) {
        if (already_committed != 0 || queues.has_stores_to_write())
            return false;
        entry.may_commit = not_yet;
        if (!entry.executed) {
            signals->start_held = id;
            return false;
        }
        trap_ends = now + trap_latency;
        after_trap = {fetched.number - 1,
                      entry.outcome.faulted ? fetched.pc : entry.outcome.next_pc, false, false,
                      Cause::Serializing};
        return false;
    }
    hart.retired++;
    if (explainer != nullptr) {
        const bool waited_for_unit =
            entry.wait != Wait::CacheMiss && entry.issued_at > entry.ready_at;
        explainer->commit(fetched, waited_for_unit ? Wait::Unit : entry.wait, entry.issued_at, now,
                          decode_to_commit);
    }
    last_pc = fetched.pc;
    signals->committed = id;
    signals->committed_number = fetched.number;
    signals->freed_registers += instruction.result_count;
    return true;
}

void Core::commit()
{
    if (now == trap_ends) {
        trap_ends = not_yet;
        begin_squash({window.oldest, window.oldest - 1, after_trap});
        // Speculative work is undone first, so that the handler sees the committed state.
        const Entry &trapped = window[window.oldest];
        undo_after(window.oldest - 1);
        if (trapped.outcome.faulted)
            hart.handle_fault(trapped.instruction(), trapped.fetched.pc, trapped.outcome.address);
        else
            hart.execute_serializing(trapped.instruction(), trapped.fetched.pc, now);
    } else if (before->found && trap_ends == not_yet &&
               (!before->redirect || before->found->culprit <= before->squash_after)) {
        begin_squash(*before->found);
    }

    const bool resting = now < resume_commit_at;
    signals->still_squashing = resting;
    for (unsigned i = 0; i < renamed_before; i++) {
        Entry &entry = window[next_to_buffer++];
        entry.in_reorder_buffer = !resting && !entry.squashed && trap_ends == not_yet;
        buffered += entry.in_reorder_buffer ? 1 : 0;
    }

    bool committed_store = false;
    const Id end = std::min(next_to_buffer, next_to_dispatch);
    for (unsigned count = 0; !resting && window.oldest < end && count < shape.width;
         window.oldest++) {
        const Entry &entry = window[window.oldest];
        if (!entry.squashed) {
            if (!commit_oldest(count))
                break;
            count++;
            committed_store = committed_store || entry.instruction().writes_memory();
        }
        buffered -= entry.in_reorder_buffer ? 1 : 0;
    }
    known_free_reorder = static_cast<int>(shape.reorder_entries) - static_cast<int>(buffered);
    known_empty = buffered == 0 && !committed_store && !queues.has_stores_to_write();
}

// True if the cycle just ended left every stage as it found it, so that the next would too.
bool Core::has_settled(unsigned decoded)
{
    const Signals &said = *signals;
    if (decoded != 0 || renamed_now != 0 || renamed_before != 0 || said.committed != 0 ||
        said.dispatched.all != 0 || before->committed != 0 || before->dispatched.all != 0 ||
        !finished.empty() || !front_end.is_waiting())
        return false;
    const bool head_may_move =
        window.oldest != window.next && window[window.oldest].may_commit != not_yet;
    return !head_may_move && !news_for_rename && !said.found && !said.redirect &&
           !before->redirect && !before->still_squashing && said.start_held == 0 &&
           trap_ends == not_yet && said.rename_stalls == before->rename_stalls &&
           said.dispatch_stalls == before->dispatch_stalls && !queues.changed;
}

Cycle Core::run(Cycle limit)
{
    for (; !hart.exit_status(); now++) {
        if (now >= limit)
            throw endless(limit, last_pc);
        scheduler.now = now;
        const auto occupancy = std::make_tuple(scheduler.free_entries, buffered, known_empty);
        deliver_notices();
        const unsigned decoded = front_end.tick(
            now, {before->redirect, before->committed_number, before->rename_stalls});
        rename(decoded);
        dispatch();
        execute_and_issue();
        commit();
        // Most cycles of a long wait change nothing, and are passed over.
        if (has_settled(decoded) &&
            occupancy == std::tie(scheduler.free_entries, buffered, known_empty))
            while (scheduler.is_idle(now + 1) && memory.next_event() > ticks(now + 1) &&
                   now < limit)
                now++;
        renamed_before = renamed_now;
        std::swap(before, signals);
        signals->clear();
    }
    return now;
}

} // namespace

} // namespace rvmod::o3

rvmod::Cycle rvmod::run_on_o3(Hart &hart, const Machine &machine, Cycle limit, Explainer *explainer)
{
    return o3::Core(hart, machine, explainer).run(limit);
}
