#include "cores/o3/front_end.hpp"

#include <algorithm>

namespace rvmod::o3 {

FrontEnd::FrontEnd(Window &instructions, Hart &program, MemorySystem &caches,
                   const Machine &machine)
    : window(instructions), hart(program), memory(caches),
      predictor(machine.predictor, window.capacity()), width(machine.o3.width),
      line_bytes(machine.line_bytes), pc(program.entry())
{
}

void FrontEnd::redirect(const Redirect &order)
{
    if (order.mispredicted)
        predictor.correct(order.after, order.pc, order.taken);
    else
        predictor.forget_after(order.after);
    pc = order.pc;
    next_late_because = order.cause;
    has_first_half = false;
    state = State::Running;
    request_token++; // the answer to an earlier request is now of no use
    end = to_decode;
    decode_redirects = false;
    in_fetch_queue = 0;
    decode_input = {};
}

void FrontEnd::add(const Instruction &instruction, const Predictor::Prediction &guess, Cycle now)
{
    window[end++].fetched = {&instruction, pc,          guess.next_pc,    now,
                             now,          guess.taken, next_late_because};
    next_late_because = Cause::FrontEnd;
    in_fetch_queue++;
    pc = guess.next_pc;
}

void FrontEnd::request_line(Tick now)
{
    if (cache_blocked)
        return;
    const AddressSpace::Page *page = hart.memory.find(needed_line());
    if (page == nullptr) {
        if (in_fetch_queue < fetch_queue_entries) {
            add(hart.instruction_at(pc), {pc, false}, cycles_covering(now));
            state = State::Faulted;
        }
        return;
    }
    buffered_line = needed_line();
    buffer_valid = false;
    cache_blocked = !memory.request(instruction_port, page->physical(buffered_line), false,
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
    if (buffer_valid && needed_line() == buffered_line) {
        const uint64_t line_end = buffered_line + line_bytes;
        for (unsigned room = std::min(width, fetch_queue_entries - in_fetch_queue);
             room > 0 && pc < line_end; room--) {
            const Instruction &instruction = hart.instruction_at(pc);
            Predictor::Prediction guess{pc + instruction.size, false};
            has_first_half = guess.next_pc > line_end;
            if (has_first_half)
                break;
            if (instruction.is_control())
                guess = predictor.predict(end, instruction, pc);
            add(instruction, guess, now);
            if (guess.taken)
                break;
        }
    }
    if (!buffer_valid || needed_line() != buffered_line)
        request_line(ticks(now));
}

// Decode knows where a direct jump goes, and corrects a missing or wrong target early.
unsigned FrontEnd::decode(Cycle now, bool rename_stalls)
{
    const unsigned limit = rename_stalls ? 0 : std::min(width, decode_input.available());
    unsigned count = 0;
    while (count < limit) {
        const Id id = to_decode + count++;
        Fetched &fetched = window[id].fetched;
        fetched.decoded_at = now;
        const Instruction &instruction = *fetched.instruction;
        if (instruction.kind == Kind::Jump ||
            (fetched.predicted_taken && instruction.kind == Kind::Branch)) {
            const uint64_t target = fetched.pc + instruction.immediate;
            if (target != fetched.predicted_pc) {
                fetched.predicted_pc = target;
                from_decode = {id, target, true, true};
                decode_redirects = true;
                break;
            }
        }
    }
    to_decode += count;
    decode_input.finish_cycle(count);
    decode_stalls = !decode_redirects && (rename_stalls || decode_input.held != 0);
    return count;
}

unsigned FrontEnd::tick(Cycle now, const Signals &signals)
{
    if (signals.redirect != nullptr) {
        to_decode = window.to_rename;
        redirect(*signals.redirect);
        decode_stalls = false;
        return 0;
    }
    if (signals.committed != 0)
        predictor.commit_through(signals.committed);
    if (decode_redirects) {
        redirect(from_decode);
    } else if (state == State::Running) {
        fetch(now);
    }
    const unsigned sent = decode_stalls ? 0 : std::min(width, in_fetch_queue);
    in_fetch_queue -= sent;
    const unsigned count = decode(now, signals.rename_stalls);
    decode_input.arriving = sent;
    return count;
}

} // namespace rvmod::o3
