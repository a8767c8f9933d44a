#pragma once

#include <optional>

#include "cores/explainer.hpp"
#include "cores/predictor.hpp"
#include "memory/memory_system.hpp"
#include "program/hart.hpp"

namespace rvmod::minor {

// What the execute stage found when it committed an instruction.
struct Resolution {
    enum Verdict : uint8_t { Correct, MissedJump, FalseJump, WrongTarget } verdict;
    const Instruction *instruction;
    uint64_t number;
    uint64_t next_pc;
};

// Instructions move between stages in bundles, and a short bundle takes as much room as a full one.
class BundleQueue {
  public:
    BundleQueue(unsigned bundle_capacity, unsigned bundle_width)
        : capacity(bundle_capacity), width(bundle_width), sizes(bundle_capacity),
          instructions(size_t{bundle_capacity} * bundle_width)
    {
    }

    bool empty() const { return sizes.empty(); }
    bool has_room() const { return sizes.size() < capacity; }
    // Null at one of the empty places that pad a short bundle.
    const Fetched *peek() const { return place < sizes.front() ? &instructions.front() : nullptr; }

    void advance()
    {
        if (place < sizes.front())
            instructions.pop_front();
        if (++place == width) {
            sizes.pop_front();
            place = 0;
        }
    }

    Fetched &add() { return instructions.extend(); }
    void close_bundle(unsigned size) { sizes.push(size); }

  private:
    unsigned capacity, width, place = 0;
    Ring<unsigned> sizes;
    Ring<Fetched> instructions;
};

// The three stages before execute: fetching lines, splitting them into instructions and
// predicting, and decoding.
class FrontEnd {
  public:
    FrontEnd(Hart &hart, MemorySystem &memory, const Machine &machine);

    // Steps the stages once, after execute. `resolved` is from the previous cycle.
    // Returns whether any of them has work for the next cycle.
    bool tick(Cycle cycle, const std::optional<Resolution> &resolved);
    void on_notice(const Notice &notice);

    BundleQueue decoded;

  private:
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
    struct Redirect {
        Epoch epoch;
        uint64_t pc;
    };
    enum class Request : uint8_t { None, Refused, Sent, Answered };

    bool decode();
    bool split_lines(const std::optional<Resolution> &resolved);
    bool split_one(unsigned &count);
    bool fetch_line(const std::optional<Resolution> &resolved,
                    const std::optional<Redirect> &predicted);
    void learn(const Resolution &resolved);
    void send_request(Tick when);
    void drop_lines();

    Hart &hart;
    MemorySystem &memory;
    Predictor predictor;
    unsigned width;
    uint64_t line_bytes;

    Cycle now = 0;
    Cause next_late_because = Cause::FrontEnd;

    Redirect fetching;
    uint64_t fetch_address;
    Request request = Request::None;
    Line requested{};
    Ring<Line> lines;

    std::optional<Redirect> prediction;
    Epoch last_predicted{0, 0};
    uint32_t splitting_stream = 0;
    uint64_t pc = 0, next_number = 1;
    bool knows_pc = false, has_first_half = false;
    BundleQueue split;
};

} // namespace rvmod::minor
