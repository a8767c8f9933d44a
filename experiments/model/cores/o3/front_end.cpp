#include "cores/o3/front_end.hpp"

#include <algorithm>

namespace rvmod::o3 {

namespace {

size_t queue_capacity(const O3Shape &shape)
{
    return FrontEnd::fetch_queue_entries + size_t{8} * shape.width;
}

} // namespace

FrontEnd::FrontEnd(Hart &program, MemorySystem &caches, const Machine &machine)
    : hart(program), memory(caches),
      predictor(machine.predictor,
                queue_capacity(machine.o3) + size_t{2} * machine.o3.reorder_entries),
      width(machine.o3.width), line_bytes(machine.line_bytes), pc(program.entry()),
      queue(queue_capacity(machine.o3))
{
}

void FrontEnd::redirect(const Redirect &order)
{
    if (order.mispredicted)
        predictor.correct(order.after_number, order.pc, order.taken);
    else
        predictor.forget_after(order.after_number);
    pc = order.pc;
    next_late_because = order.cause;
    has_first_half = false;
    state = State::Redirected;
    request_token++; // the answer to an earlier request is now of no use
    queue.truncate(decoded);
    in_fetch_queue = 0;
    decode_input = {};
}

void FrontEnd::add(const Instruction &instruction, const Predictor::Prediction &guess, Cycle now)
{
    queue.extend() = {&instruction, pc, next_number++, guess.next_pc,    now,
                      now,          0,  guess.taken,   next_late_because};
    next_late_because = Cause::FrontEnd;
    in_fetch_queue++;
    pc = guess.next_pc;
}

void FrontEnd::request_line(Tick now)
{
    if (cache_blocked)
        return;
    if (hart.memory.find(needed_line()) == nullptr) {
        if (in_fetch_queue < fetch_queue_entries) {
            add(hart.instruction_at(pc), {pc, false}, cycles_covering(now));
            state = State::Faulted;
        }
        return;
    }
    buffered_line = needed_line();
    buffer_valid = false;
    cache_blocked = !memory.request(instruction_port, hart.memory.physical(buffered_line), false,
                                    ++request_token, now);
    state = cache_blocked ? State::Refused : State::Waiting;
}

void FrontEnd::on_notice(const Notice &notice)
{
    if (notice.is_retry) {
        cache_blocked = false;
        if (state == State::Refused)
            request_line(notice.when);
    } else if (state == State::Waiting && notice.token == request_token) {
        buffer_valid = true;
        next_late_because = notice.missed ? Cause::Caches : next_late_because;
        state = State::Running;
    }
}

// One line is buffered, and the next is asked for only when this one is used up.
void FrontEnd::fetch(Cycle now)
{
    if (!buffer_valid || needed_line() != buffered_line)
        return request_line(ticks(now));
    const unsigned room = std::min(width, fetch_queue_entries - in_fetch_queue);
    for (unsigned count = 0; count < room && needed_line() == buffered_line; count++) {
        const Instruction &instruction = hart.instruction_at(pc);
        has_first_half = pc + instruction.size > buffered_line + line_bytes;
        if (has_first_half)
            break;
        Predictor::Prediction guess{pc + instruction.size, false};
        if (instruction.is_control())
            guess = predictor.predict(next_number, instruction, pc);
        add(instruction, guess, now);
        if (guess.taken)
            break;
    }
    if (needed_line() != buffered_line)
        request_line(ticks(now));
}

// Decode knows where a direct jump goes, and corrects a missing or wrong target early.
unsigned FrontEnd::decode(Cycle now, bool rename_stalls)
{
    const unsigned limit = rename_stalls ? 0 : std::min(width, decode_input.available());
    unsigned count = 0;
    while (count < limit && !from_decode) {
        Fetched &fetched = queue[decoded + count++];
        fetched.decoded_at = now;
        const Instruction &instruction = *fetched.instruction;
        if (instruction.kind == Kind::Jump ||
            (instruction.kind == Kind::Branch && fetched.predicted_taken)) {
            const uint64_t target = fetched.pc + instruction.immediate;
            if (target != fetched.predicted_pc)
                from_decode = Redirect{fetched.number, target, true, true};
            fetched.predicted_pc = target;
        }
    }
    decoded += count;
    decode_input.finish_cycle(count);
    decode_stalls = !from_decode && (rename_stalls || decode_input.held != 0);
    return count;
}

unsigned FrontEnd::tick(Cycle now, const Signals &signals)
{
    if (signals.redirect) {
        decoded = 0;
        redirect(*signals.redirect);
        from_decode.reset();
        decode_stalls = false;
        return 0;
    }
    predictor.commit_through(signals.committed_number);
    if (from_decode) {
        redirect(*from_decode);
        from_decode.reset();
    } else if (state == State::Running || state == State::Redirected) {
        state = State::Running;
        fetch(now);
    }
    const unsigned sent = decode_stalls ? 0 : std::min(width, in_fetch_queue);
    in_fetch_queue -= sent;
    const unsigned count = decode(now, signals.rename_stalls);
    decode_input.arriving = sent;
    return count;
}

} // namespace rvmod::o3
