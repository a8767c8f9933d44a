#pragma once

#include <array>
#include <vector>

#include "isa/instruction.hpp"
#include "ring.hpp"

namespace rvmod {

// A tournament predictor with a target buffer, a return stack and a path-based predictor for
// indirect jumps. Histories move when a prediction is made; counters learn when it commits.
// Predictions are named by numbers that grow in fetch order.
class Predictor {
  public:
    struct Prediction {
        uint64_t next_pc;
        bool taken;
    };

    Predictor(const PredictorShape &shape, size_t most_in_flight);

    Prediction predict(uint64_t number, const Instruction &instruction, uint64_t pc);
    void forget_after(uint64_t number);
    void correct(uint64_t number, uint64_t next_pc, bool taken);
    void commit_through(uint64_t number)
    {
        while (!pending.empty() && pending.front().number <= number)
            commit_oldest();
    }

  private:
    using Path = std::array<uint64_t, 3>;

    // What a prediction saw, kept in order to learn from it or to take it back.
    struct Record {
        uint64_t number, pc;
        Kind kind;
        bool is_return, taken;
        bool conditional, local_said, global_said;
        uint32_t global_history, local_history;
        size_t return_top;
        uint64_t return_address;
        Path path;
    };
    struct Target {
        uint64_t tag = UINT64_MAX, address = 0;
    };

    void commit_oldest();
    void advance_histories(const Record &record, uint64_t next_pc);
    uint32_t &local_history_of(uint64_t pc);
    Target &target_of(uint64_t pc);
    std::array<Target, 2> &indirect_set(const Record &record);

    Circle<uint32_t> local_histories;
    Circle<uint8_t> local_counters, global_counters, choice_counters;
    Circle<Target> targets;
    std::vector<uint64_t> returns;
    std::array<std::array<Target, 2>, 256> indirect_targets{};
    uint32_t global_history = 0;
    size_t return_top = 0;
    Path path{};
    Ring<Record> pending;
};

} // namespace rvmod
