#include "cores/minor/front_end.hpp"

namespace rvmod::minor {

namespace {
constexpr size_t uncommitted_predictions = 1024;
}

FrontEnd::FrontEnd(Pipeline &instructions, Hart &program, MemorySystem &caches,
                   const Machine &machine)
    : pipeline(instructions), hart(program), memory(caches),
      predictor(machine.predictor, uncommitted_predictions), width(machine.minor.width),
      line_bytes(machine.line_bytes), fetch_pc(program.entry()), fetch_address(program.entry())
{
}

void FrontEnd::follow(Epoch epoch, uint64_t target)
{
    fetch_epoch = epoch;
    fetch_pc = fetch_address = target;
}

// Stages step from last to first, so each sees what its neighbour made in the previous cycle.
bool FrontEnd::tick(Cycle now, const Resolution &resolved)
{
    if (resolved.verdict != Resolution::None)
        learn(resolved);
    if (has_predicted && last_predicted.stream == fetch_epoch.stream)
        follow(last_predicted, pc);
    has_predicted = false;
    const bool decoding = decode(now);
    const bool splitting = line_count != 0 && split_lines(now);
    return fetch_line(now) || splitting || decoding;
}

bool FrontEnd::decode(Cycle now)
{
    if (!pipeline.decoded.has_room())
        return false;
    const uint64_t count = std::min<uint64_t>(width, pipeline.end - pipeline.to_decode);
    if (count == width)
        pipeline.split.take_through(pipeline.entries[pipeline.to_decode + count - 1]);
    else
        pipeline.split.take_all();
    if (count == 0)
        return false;
    for (uint64_t place = 1; place <= count; place++) {
        Entry &entry = pipeline.entries[pipeline.to_decode++];
        entry.fetched.decoded_at = now;
        entry.bundle = pipeline.decoded.made;
        entry.fills_bundle = place == width;
    }
    pipeline.decoded.made++;
    return true;
}

void FrontEnd::learn(const Resolution &resolved)
{
    const Instruction &instruction = *resolved.instruction;
    if (resolved.redirects()) {
        next_late_because = instruction.is_control() ? Cause::Mispredictions : Cause::Serializing;
        drop_lines();
        follow({fetch_epoch.stream + 1, 0}, resolved.next_pc);
    }
    if (!instruction.is_control() && instruction.op != Op::Ecall)
        return;
    const uint64_t number = resolved.number;
    if (resolved.redirects())
        predictor.correct(number, resolved.next_pc, resolved.verdict != Resolution::FalseJump);
    if (resolved.verdict != Resolution::WrongTarget)
        predictor.commit_through(number);
}

void FrontEnd::drop_lines()
{
    line_count = 0;
    knows_pc = false;
}

void FrontEnd::drop_first_line()
{
    std::copy(lines.begin() + 1, lines.end(), lines.begin());
    line_count--;
}

// Adds instructions from the first line to a bundle of `count`, and returns its new size.
unsigned FrontEnd::split_line(Cycle now, unsigned count)
{
    Line &line = lines.front();
    if (!knows_pc || splitting_stream != line.epoch.stream) {
        pc = line.start_pc;
        knows_pc = true;
        splitting_stream = line.epoch.stream;
    }
    const uint64_t line_end = line.address + line_bytes;
    do {
        const Instruction &instruction = hart.instruction_at(pc);
        Predictor::Prediction guess{pc + instruction.size, false};
        if (guess.next_pc > line_end)
            break;
        const uint64_t number = pipeline.end++;
        if (instruction.is_control() || instruction.op == Op::Ecall)
            guess = predictor.predict(number, instruction, pc);

        Entry &entry = pipeline.entries[number];
        const Cause cause = line.missed ? Cause::Caches : next_late_because;
        entry.fetched = {&instruction, pc, guess.next_pc, now, now, guess.taken, cause};
        entry.number = number;
        entry.stream = splitting_stream;
        entry.bundle = pipeline.split.made;
        entry.fills_bundle = ++count == width;
        line.missed = false;
        next_late_because = Cause::FrontEnd;
        pc = guess.next_pc;
        if (guess.taken) {
            last_predicted = {splitting_stream, last_predicted.prediction + 1};
            has_predicted = true;
            drop_lines();
            return count;
        }
        if (count == width && pc != line_end)
            return count;
    } while (pc != line_end);
    drop_first_line();
    return count;
}

bool FrontEnd::split_lines(Cycle now)
{
    while (line_count != 0 && lines.front().epoch.prediction != last_predicted.prediction &&
           lines.front().epoch.stream == last_predicted.stream) {
        drop_first_line();
        knows_pc = false;
    }
    if (!pipeline.split.has_room())
        return false;
    unsigned count = 0;
    while (line_count != 0 && count < width)
        count = split_line(now, count);
    pipeline.split.made += count != 0 ? 1 : 0;
    return count != 0;
}

void FrontEnd::send_request(Tick when)
{
    const AddressSpace::Page *page = hart.memory.find(requested.address);
    if (page == nullptr)
        request = Request::Answered;
    else if (memory.request(instruction_port, page->physical(requested.address), false, 0, when))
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
bool FrontEnd::fetch_line(Cycle now)
{
    const bool asks = request == Request::None && line_count < buffered_lines;
    if (asks) {
        requested = {fetch_epoch, fetch_address & ~(line_bytes - 1), fetch_pc, false};
        fetch_address = requested.address + line_bytes;
        send_request(ticks(now));
    }
    if (request != Request::Answered)
        return asks;
    if (requested.epoch == fetch_epoch)
        lines[line_count++] = requested;
    request = Request::None;
    return true;
}

} // namespace rvmod::minor
