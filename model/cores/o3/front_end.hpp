#pragma once

#include "cores/o3/window.hpp"
#include "cores/predictor.hpp"
#include "memory/memory_system.hpp"

namespace rvmod::o3 {

// An order to drop everything fetched after an instruction and to go on at `pc`.
struct Redirect {
    Id after;
    uint64_t pc;
    bool mispredicted, taken;
    Cause cause = Cause::Mispredictions;
};

// A stage's input. What it cannot pass on is held, and while it holds anything it stalls the
// stage before it and leaves new arrivals for a later cycle.
struct StageInput {
    unsigned held = 0, arriving = 0;

    unsigned available() const { return held != 0 ? held : arriving; }
    unsigned total() const { return held + arriving; }
    void finish_cycle(unsigned passed)
    {
        held += arriving - passed;
        arriving = 0;
    }
};

// Fetch and decode.
class FrontEnd {
  public:
    // What the later stages said in the previous cycle.
    struct Signals {
        const Redirect *redirect; // or null
        Id committed;
        bool rename_stalls;
    };

    // How many instructions can be between fetch and rename.
    static size_t most_held(const O3Shape &shape)
    {
        return fetch_queue_entries + size_t{8} * shape.width;
    }

    FrontEnd(Window &window, Hart &hart, MemorySystem &memory, const Machine &machine);

    // Returns how many instructions were decoded; rename may take them in the next cycle.
    unsigned tick(Cycle now, const Signals &signals);
    void on_notice(const Notice &notice);

    // True if the next tick changes nothing, unless a notice or a signal comes first.
    bool is_waiting() const
    {
        const bool can_fetch =
            state == State::Running && (in_fetch_queue < fetch_queue_entries || !buffer_valid ||
                                        needed_line() != buffered_line);
        const bool can_pass_on = !decode_stalls && in_fetch_queue != 0;
        return !can_fetch && !can_pass_on && !decode_redirects && decode_input.arriving == 0;
    }

  private:
    static constexpr unsigned fetch_queue_entries = 32;

    enum class State : uint8_t { Running, Waiting, Refused, Faulted };

    void redirect(const Redirect &order);
    void fetch(Cycle now);
    unsigned decode(Cycle now, bool rename_stalls);
    void add(const Instruction &instruction, const Predictor::Prediction &guess, Cycle now);
    void request_line(Tick now);
    uint64_t needed_line() const { return (pc + (has_first_half ? 2 : 0)) & ~(line_bytes - 1); }

    Window &window;
    Hart &hart;
    MemorySystem &memory;
    Predictor predictor;
    unsigned width;
    uint64_t line_bytes;

    State state = State::Running;
    Cause next_late_because = Cause::FrontEnd;
    uint64_t pc;
    uint64_t buffered_line = UINT64_MAX, request_token = 0;
    bool buffer_valid = false, has_first_half = false, cache_blocked = false;

    Id to_decode = 1, end = 1;
    unsigned in_fetch_queue = 0;
    StageInput decode_input;
    bool decode_stalls = false, decode_redirects = false;
    Redirect from_decode{};
};

} // namespace rvmod::o3
