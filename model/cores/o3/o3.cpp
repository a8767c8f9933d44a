// The out-of-order core: dispatch, execute and commit, and the clock that drives every stage.
// Stages step from first to last, so each reads what the later ones said in the previous cycle.
#include <algorithm>
#include <tuple>
#include <utility>

#include "cores/core.hpp"
#include "cores/o3/rename.hpp"

namespace rvmod::o3 {

namespace {

constexpr Cycle trap_latency = 14, write_back_to_commit = 2, decode_to_commit = 6;

struct Squash {
    Id culprit = 0; // a branch stays, but a load that ran too early goes too
    Redirect redirect{};
};

class Core {
  public:
    Core(Hart &program, const Machine &machine, Explainer *observer);
    Cycle run(Cycle limit);

  private:
    void deliver_notices();
    void dispatch();
    bool dispatch_one(Entry &entry);
    bool dispatch_ordered(Entry &entry);
    void execute(Entry &entry);
    void report_squash(const Squash &squash);
    void execute_and_issue();
    void begin_squash(const Redirect &order);
    void end_trap();
    void hold_or_trap(Entry &entry);
    unsigned commit_ready();
    void commit(const Squash &found_before);
    void pass_idle_cycles(Cycle limit);

    Hart &hart;
    Explainer *explainer;
    O3Shape shape;
    MemorySystem memory;
    Window window;
    FrontEnd front_end;
    StoreSets store_sets;
    Scheduler scheduler;
    MemoryQueues queues;
    Rename rename;
    Cycle now = 0;

    unsigned renamed_before = 0;
    StageInput dispatch_input;
    Id to_dispatch = 1, last_fence = 0;
    Ring<Id> finished;
    Squash found;
    bool news_for_rename = false;

    Id to_buffer = 1, committed = 0, start_held = 0;
    unsigned buffered = 0;
    bool redirecting = false, still_squashing = false;
    Redirect redirect{}, after_trap{};
    Cycle resume_commit_at = 0, trap_ends = not_yet;
    uint64_t last_pc = 0;

    Cycle last_quiet = not_yet;
    std::tuple<int, unsigned, bool, bool, bool> state_when_quiet;
};

Core::Core(Hart &program, const Machine &machine, Explainer *observer)
    : hart(program), explainer(observer), shape(machine.o3), memory(machine),
      window(shape.reorder_entries + size_t{16} * shape.width, FrontEnd::most_held(shape)),
      front_end(window, program, memory, machine), scheduler(window, store_sets, machine),
      queues(window, scheduler, memory, shape), rename(window, scheduler, queues, program, shape),
      finished(2 * window.capacity())
{
}

void Core::deliver_notices()
{
    for (Notice notice{}; memory.poll(ticks(now), notice);) {
        if (notice.port == instruction_port) {
            front_end.on_notice(notice);
        } else if (const Id load = queues.on_notice(notice)) {
            Entry::State &state = window[load].state;
            state.executed = true;
            state.wait = notice.missed ? Wait::CacheMiss : state.wait;
            finished.push(load);
        }
    }
}

// An access, a fence or a serializing instruction.
bool Core::dispatch_ordered(Entry &entry)
{
    const Instruction &instruction = entry.instruction();
    if (instruction.is_memory()) {
        if ((instruction.kind == Kind::Load ? queues.free_loads() : queues.free_stores()) == 0)
            return false;
        queues.add(entry);
    }
    if (instruction.kind == Kind::Load || instruction.kind == Kind::Store) {
        const Id follows = window.is_pending(last_fence)
                               ? last_fence
                               : store_sets.store_to_follow(entry.fetched.pc);
        if (window.is_pending(follows))
            Scheduler::wait_for(window[follows], entry, entry.links.back());
        scheduler.dispatch(entry);
    } else {
        scheduler.enter(entry);
        entry.may_commit = now;
        last_fence = instruction.orders_later_accesses() ? entry.id : last_fence;
    }
    if (instruction.writes_memory())
        store_sets.store_dispatched(entry.fetched.pc, entry.id);
    return true;
}

bool Core::dispatch_one(Entry &entry)
{
    const Instruction &instruction = entry.instruction();
    if (!entry.state.squashed) {
        if (scheduler.free_entries == 0)
            return false;
        if (instruction.unit != no_unit || instruction.kind == Kind::Invalid)
            scheduler.dispatch(entry);
        else if (!dispatch_ordered(entry))
            return false;
    }
    if (instruction.is_memory())
        rename.known.dispatched.count_access(instruction);
    return true;
}

void Core::dispatch()
{
    const bool stalls = !redirecting && (still_squashing || scheduler.free_entries == 0);
    unsigned limit = stalls ? 0 : std::min(dispatch_input.available(), shape.width);
    if (redirecting || still_squashing)
        limit = dispatch_input.total();
    rename.known.dispatched = {};
    unsigned count = 0;
    while (count < limit && dispatch_one(window[to_dispatch + count]))
        count++;
    to_dispatch += count;
    rename.known.dispatched.all = static_cast<int>(count);
    dispatch_input.finish_cycle(count);
    dispatch_input.arriving = renamed_before;
    rename.known.dispatch_stalls = stalls || dispatch_input.held != 0;
}

void Core::report_squash(const Squash &squash)
{
    if (found.culprit == 0 || squash.culprit < found.culprit)
        found = squash;
}

void Core::execute(Entry &entry)
{
    const Id id = entry.id;
    const Fetched &fetched = entry.fetched;
    const Instruction &instruction = entry.instruction();
    if (instruction.kind == Kind::Compute) {
        // It did its work at rename.
    } else if (instruction.is_control()) {
        if (entry.outcome.next_pc != fetched.predicted_pc) {
            // gem5 24.0 reports every mispredicted compressed branch as taken.
            const bool taken =
                instruction.kind != Kind::Branch || entry.outcome.next_pc != fetched.pc + 4;
            report_squash({id, {id, entry.outcome.next_pc, true, taken}});
        }
    } else if (instruction.is_memory() && !entry.outcome.faulted) {
        if (instruction.kind == Kind::Load) {
            entry.state.executed = queues.execute_load(entry, now);
            if (entry.state.executed)
                scheduler.finishing(now + 1).add(id);
            return;
        }
        if (const Id load = queues.execute_store(entry)) {
            const uint64_t load_pc = window[load].fetched.pc;
            if (found.culprit == 0 || found.culprit > id)
                store_sets.learn(fetched.pc, load_pc);
            report_squash({load, {load - 1, load_pc, false, false}});
        }
        if (instruction.kind == Kind::Atomic)
            return queues.start_atomic();
    } else if (instruction.kind == Kind::Serializing && instruction.op != Op::Ecall) {
        hart.execute_serializing(instruction, fetched.pc, now);
    }
    entry.state.executed = true;
    finished.push(id);
}

void Core::execute_and_issue()
{
    Scheduler::Finishing &due = scheduler.finishing(now);
    news_for_rename = redirecting || queues.changed;
    queues.changed = false;
    for (size_t i = 0; i < due.count; i++) {
        const Id id = due.ids[i];
        const bool is_live = window.is_live(id);
        if (is_live && window[id].state.executed) {
            finished.push(id); // a load that a store answered in the previous cycle
            continue;
        }
        news_for_rename = true;
        if (is_live)
            execute(window[id]);
    }
    due.count = 0;

    for (size_t count = std::min<size_t>(shape.width, finished.size()); count > 0; count--) {
        const Id id = finished.front();
        finished.pop_front();
        if (!window.is_live(id))
            continue;
        Entry &entry = window[id];
        entry.may_commit = now + write_back_to_commit;
        if (!entry.outcome.faulted)
            scheduler.write_back(entry);
    }
    scheduler.issue();

    queues.write_stores(ticks(now));
    if (committed != 0)
        queues.commit_through(committed);
    if (start_held != 0)
        scheduler.make_ready(window[std::exchange(start_held, 0)]);
    if (news_for_rename)
        rename.known.free = {scheduler.free_entries, queues.free_loads(), queues.free_stores()};
}

// The reorder buffer marks one group of entries a cycle, and commit rests until it is through.
void Core::begin_squash(const Redirect &order)
{
    unsigned doomed = 0;
    for (Id id = std::max(order.after + 1, window.oldest); id < to_buffer; id++)
        doomed += window[id].state.in_reorder_buffer ? 1 : 0;
    resume_commit_at = now + std::max(1U, (doomed + shape.width - 1) / shape.width);
    redirect = order;
    redirecting = true;
}

void Core::end_trap()
{
    trap_ends = not_yet;
    begin_squash(after_trap);
    // Speculative work is undone first, so that the handler sees the committed state.
    const Entry &trapped = window[window.oldest];
    rename.undo_after(after_trap.after);
    if (trapped.outcome.faulted)
        hart.handle_fault(trapped.instruction(), trapped.fetched.pc, trapped.outcome.address);
    else
        hart.execute_serializing(trapped.instruction(), trapped.fetched.pc, now);
}

// For the oldest instruction, if it has waited until now to run, or must go to the system.
void Core::hold_or_trap(Entry &entry)
{
    entry.may_commit = not_yet;
    if (!entry.state.executed) {
        start_held = entry.id;
        return;
    }
    trap_ends = now + trap_latency;
    const uint64_t pc = entry.outcome.faulted ? entry.fetched.pc : entry.outcome.next_pc;
    after_trap = {entry.id - 1, pc, false, false, Cause::Serializing};
}

// Returns how many stores it committed.
unsigned Core::commit_ready()
{
    unsigned count = 0, stores = 0;
    for (const Id end = std::min(to_buffer, to_dispatch);
         window.oldest < end && count < shape.width; window.oldest++) {
        Entry &entry = window[window.oldest];
        if (!entry.state.squashed) {
            if (entry.may_commit > now)
                break;
            const Instruction &instruction = entry.instruction();
            if (!entry.state.executed || entry.outcome.faulted || instruction.op == Op::Ecall) {
                if (count == 0 && !queues.has_stores_to_write())
                    hold_or_trap(entry);
                break;
            }
            if (explainer != nullptr) {
                const Wait wait = entry.state.wait;
                const bool for_unit = wait != Wait::CacheMiss && entry.issued_at > entry.ready_at;
                explainer->commit(entry.fetched, for_unit ? Wait::Unit : wait, entry.issued_at, now,
                                  decode_to_commit);
            }
            count++;
            stores += instruction.writes_memory() ? 1 : 0;
            last_pc = entry.fetched.pc;
            committed = entry.id;
            rename.known.freed_registers += instruction.result_count;
        }
        buffered -= entry.state.in_reorder_buffer ? 1 : 0;
    }
    hart.retired += count;
    return stores;
}

void Core::commit(const Squash &found_before)
{
    const bool was_redirecting = std::exchange(redirecting, false);
    if (now == trap_ends)
        end_trap();
    else if (found_before.culprit != 0 && trap_ends == not_yet &&
             (!was_redirecting || found_before.culprit <= redirect.after))
        begin_squash(found_before.redirect);

    still_squashing = now < resume_commit_at;
    const bool takes_new = !still_squashing && trap_ends == not_yet;
    for (unsigned i = 0; takes_new && i < renamed_before; i++) {
        Entry::State &state = window[to_buffer + i].state;
        state.in_reorder_buffer = !state.squashed;
        buffered += state.in_reorder_buffer ? 1 : 0;
    }
    to_buffer += renamed_before;

    committed = 0;
    rename.known.freed_registers = 0;
    const unsigned stores = still_squashing ? 0 : commit_ready();
    rename.known.free_reorder = static_cast<int>(shape.reorder_entries - buffered);
    rename.known.is_empty = buffered == 0 && stores == 0 && !queues.has_stores_to_write();
}

// After two cycles that changed nothing, none will until a unit or a cache has something to say.
void Core::pass_idle_cycles(Cycle limit)
{
    const bool head_may_move =
        window.oldest != window.to_rename && window[window.oldest].may_commit != not_yet;
    if (head_may_move || rename.known.dispatched.all != 0 || !finished.empty() ||
        found.culprit != 0 || redirecting || still_squashing || start_held != 0 ||
        trap_ends != not_yet || queues.changed || !front_end.is_waiting())
        return;
    const auto state = std::make_tuple(scheduler.free_entries, buffered, rename.known.is_empty,
                                       rename.stalls, rename.known.dispatch_stalls);
    if (last_quiet + 1 == now && state == state_when_quiet) {
        if (memory.next_event() != never)
            limit = std::min(limit, cycles_covering(memory.next_event()));
        now = std::max(now + 1, scheduler.next_activity(limit)) - 1;
    }
    last_quiet = now;
    state_when_quiet = state;
}

Cycle Core::run(Cycle limit)
{
    for (; !hart.exit_status(); now++) {
        if (now >= limit)
            throw endless(limit, last_pc);
        scheduler.now = now;
        deliver_notices();
        const Redirect *order = redirecting ? &redirect : nullptr;
        const unsigned decoded = front_end.tick(now, {order, committed, rename.stalls});
        const unsigned renamed = rename.tick(decoded, order);
        dispatch();
        const Squash found_before = found;
        found.culprit = 0;
        execute_and_issue();
        commit(found_before);
        if (!news_for_rename && decoded + renamed + renamed_before == 0 && committed == 0)
            pass_idle_cycles(limit);
        renamed_before = renamed;
    }
    return now;
}

} // namespace

} // namespace rvmod::o3

rvmod::Cycle rvmod::run_on_o3(Hart &hart, const Machine &machine, Cycle limit, Explainer *explainer)
{
    return o3::Core(hart, machine, explainer).run(limit);
}
