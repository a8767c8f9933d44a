#include "cores/minor/front_end.hpp"

namespace rvmod::minor {

namespace {
constexpr unsigned buffered_lines = 2, bundles_before_decode = 3, bundles_before_execute = 7;
constexpr size_t uncommitted_predictions = 1024;
} // namespace

FrontEnd::FrontEnd(Hart &program, MemorySystem &caches, const Machine &machine)
    : decoded(bundles_before_execute, machine.minor.width), hart(program), memory(caches),
      predictor(machine.predictor, uncommitted_predictions), width(machine.minor.width),
      line_bytes(machine.line_bytes), fetching{{}, program.entry()}, fetch_address(program.entry()),
      lines(buffered_lines), split(bundles_before_decode, machine.minor.width)
{
}

// Stages step from last to first, so each sees what its neighbour made in the previous cycle.
bool FrontEnd::tick(Cycle cycle, const std::optional<Resolution> &resolved)
{
    now = cycle;
    const std::optional<Redirect> predicted = prediction;
    prediction.reset();
    const bool decoding = decode();
    const bool splitting = split_lines(resolved);
    return fetch_line(resolved, predicted) || splitting || decoding;
}

bool FrontEnd::decode()
{
    if (!decoded.has_room())
        return false;
    unsigned count = 0;
    for (; !split.empty() && count < width; split.advance()) {
        if (const Fetched *fetched = split.peek()) {
            (decoded.add() = *fetched).decoded_at = now;
            count++;
        }
    }
    if (count != 0)
        decoded.close_bundle(count);
    return count != 0;
}

void FrontEnd::learn(const Resolution &resolved)
{
    const Instruction &instruction = *resolved.instruction;
    if (resolved.verdict != Resolution::Correct)
        next_late_because = instruction.is_control() ? Cause::Mispredictions : Cause::Serializing;
    if (!instruction.is_control() && instruction.op != Op::Ecall)
        return;
    const uint64_t number = resolved.number;
    if (resolved.verdict != Resolution::Correct)
        predictor.correct(number, resolved.next_pc, resolved.verdict != Resolution::FalseJump);
    if (resolved.verdict != Resolution::WrongTarget)
        predictor.commit_through(number);
}

void FrontEnd::drop_lines()
{
    lines.clear();
    knows_pc = false;
}

// Takes at most one instruction from the first line. False if it was predicted taken.
bool FrontEnd::split_one(unsigned &count)
{
    Line &line = lines.front();
    if (!knows_pc || splitting_stream != line.epoch.stream) {
        pc = line.start_pc;
        knows_pc = true;
        has_first_half = false;
        splitting_stream = line.epoch.stream;
    }
    const Instruction &instruction = hart.instruction_at(pc);
    const uint64_t line_end = line.address + line_bytes;
    has_first_half = pc + instruction.size > line_end;
    if (!has_first_half) {
        Predictor::Prediction guess{pc + instruction.size, false};
        if (instruction.is_control() || instruction.op == Op::Ecall)
            guess = predictor.predict(next_number, instruction, pc);

        split.add() = {
            &instruction,     pc,          next_number++,
            guess.next_pc,    now,         now,
            splitting_stream, guess.taken, line.missed ? Cause::Caches : next_late_because};
        line.missed = false;
        next_late_because = Cause::FrontEnd;
        count++;
        pc = guess.next_pc;
        if (guess.taken) {
            last_predicted = {splitting_stream, last_predicted.prediction + 1};
            prediction = Redirect{last_predicted, pc};
            drop_lines();
            return false;
        }
    }
    if (has_first_half || pc == line_end)
        lines.pop_front();
    return true;
}

bool FrontEnd::split_lines(const std::optional<Resolution> &resolved)
{
    if (resolved) {
        learn(*resolved);
        if (resolved->verdict != Resolution::Correct)
            drop_lines();
    }
    while (!lines.empty() && lines.front().epoch.stream == last_predicted.stream &&
           lines.front().epoch.prediction != last_predicted.prediction) {
        lines.pop_front();
        knows_pc = false;
    }
    if (!split.has_room())
        return false;
    unsigned count = 0;
    while (!lines.empty() && count < width && split_one(count)) {
    }
    if (count != 0)
        split.close_bundle(count);
    return count != 0;
}

void FrontEnd::send_request(Tick when)
{
    if (hart.memory.find(requested.address) == nullptr)
        request = Request::Answered;
    else if (memory.request(instruction_port, hart.memory.physical(requested.address), false, 0,
                            when))
        request = Request::Sent;
    else
        request = Request::Refused;
}

void FrontEnd::on_notice(const Notice &notice)
{
    requested.missed = notice.missed;
    if (notice.is_retry)
        send_request(notice.when);
    else
        request = Request::Answered;
}

// One line is in flight at a time, and a redirect cannot call it back.
bool FrontEnd::fetch_line(const std::optional<Resolution> &resolved,
                          const std::optional<Redirect> &predicted)
{
    if (resolved && resolved->verdict != Resolution::Correct) {
        fetching = {{fetching.epoch.stream + 1, 0}, resolved->next_pc};
        fetch_address = fetching.pc;
    } else if (predicted && predicted->epoch.stream == fetching.epoch.stream) {
        fetching = *predicted;
        fetch_address = fetching.pc;
    }

    bool active = false;
    if (request == Request::None && lines.size() < buffered_lines) {
        requested = {fetching.epoch, fetch_address & ~(line_bytes - 1), fetching.pc, false};
        fetch_address = requested.address + line_bytes;
        send_request(ticks(now));
        active = true;
    }
    if (request == Request::Answered) {
        if (requested.epoch == fetching.epoch)
            lines.push(requested);
        request = Request::None;
        active = true;
    }
    return active;
}

} // namespace rvmod::minor
