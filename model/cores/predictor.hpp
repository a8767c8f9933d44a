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
    static constexpr Pc not_taken = 0;

    Predictor(const PredictorShape &shape, size_t most_in_flight);

    // The target, or `not_taken`.
    Pc predict(uint64_t number, const Instruction &instruction);
    void forget_after(uint64_t number);
    void correct(uint64_t number, Pc next_pc, bool taken);
    void commit_through(uint64_t number)
    {
        while (!pending.empty() && pending.front().number <= number)
            commit_oldest();
    }

  private:
    using Path = std::array<uint64_t, 3>;

    // Minor predicts a system call as if it were a branch, but learns no target for it.
    enum class Sort : uint8_t { Branch, SystemCall, Jump, IndirectJump, Return };
    // Two bits that saturate.
    enum class Counter : uint8_t { Never, Seldom, Often, Always };

    // What a prediction saw, kept in order to learn from it or to take it back.
    struct Record {
        uint64_t number, key;
        uint32_t global_history, local_history;
        Sort sort;
        bool taken, local_said, global_said;
        // Only for jumps.
        bool sets_mode; // it is no jump to the program, but a vector configuration
        uint32_t return_top;
        Pc return_address;
        Path path;

        bool is_conditional() const { return sort < Sort::Jump; }
    };
    struct Target {
        uint64_t key = UINT64_MAX;
        Pc pc = not_taken;
    };

    static void train(Counter &counter, bool up);
    Pc predict_jump(Record &record, const Instruction &instruction);
    Pc buffered_target(uint64_t key) const;
    void commit_oldest();
    void make_room();
    void advance_histories(const Record &record, Pc next_pc);
    std::array<Target, 2> &indirect_set(const Record &record);

    // The tables are indexed by whole words, so two compressed branches can share an entry.
    static constexpr unsigned key_shift = 2;

    Circle<uint32_t> local_histories;
    Circle<Counter> local_counters, global_counters, choice_counters;
    Circle<Target> targets;
    std::vector<Pc> returns;
    uint32_t global_history = 0, return_top = 0;
    Path path{};
    Ring<Record> pending;
    std::array<std::array<Target, 2>, 256> indirect_targets{};
};

} // namespace rvmod
