#pragma once

#include "cores/minor/pipeline.hpp"
#include "cores/predictor.hpp"
#include "memory/memory_system.hpp"

namespace rvmod::minor {

// What the execute stage found when it committed an instruction.
struct Resolution {
    enum Verdict : uint8_t { None, Correct, MissedJump, FalseJump, WrongTarget } verdict = None;
    const Instruction *instruction = nullptr;
    uint64_t number = 0, next_pc = 0;

    bool redirects() const { return verdict > Correct; }
};

// The three stages before execute: fetching lines, splitting them into instructions and
// predicting, and decoding.
class FrontEnd {
  public:
    FrontEnd(Pipeline &pipeline, Hart &hart, MemorySystem &memory, const Machine &machine);

    // Steps the stages once, after execute. `resolved` is from the previous cycle.
    // Returns whether any of them has work for the next cycle.
    bool tick(Cycle now, const Resolution &resolved);
    void on_notice(const Notice &notice);

  private:
    static constexpr unsigned buffered_lines = 2;

    // A line is stale once the execute stage or the predictor has redirected the fetch.
    struct Epoch {
        uint32_t stream = 1, prediction = 0;

        bool operator==(const Epoch &other) const
        {
            return stream == other.stream && prediction == other.prediction;
        }
    };
    struct Line {
        Epoch epoch;
        uint64_t address, start_pc;
        bool missed;
    };
    enum class Request : uint8_t { None, Refused, Sent, Answered };

    bool decode(Cycle now);
    bool split_lines(Cycle now);
    unsigned split_line(Cycle now, unsigned count);
    bool fetch_line(Cycle now);
    void follow(Epoch epoch, uint64_t target);
    void learn(const Resolution &resolved);
    void send_request(Tick when);
    void drop_lines();
    void drop_first_line();

    Pipeline &pipeline;
    Hart &hart;
    MemorySystem &memory;
    Predictor predictor;
    unsigned width;
    uint64_t line_bytes;

    Cause next_late_because = Cause::FrontEnd;

    Epoch fetch_epoch;
    uint64_t fetch_pc, fetch_address;
    Request request = Request::None;
    Line requested{};
    std::array<Line, buffered_lines> lines{};
    unsigned line_count = 0;

    Epoch last_predicted{0, 0};
    uint32_t splitting_stream = 0;
    uint64_t pc = 0;
    bool knows_pc = false, has_predicted = false;
};

} // namespace rvmod::minor
