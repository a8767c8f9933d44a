#include "cores/predictor.hpp"

namespace rvmod {

namespace {

// Tables are indexed by whole words, so two compressed branches can share an entry.
uint64_t word_of(uint64_t pc) { return pc >> 2; }

bool says_yes(uint8_t counter) { return counter > 1; }

void train(uint8_t &counter, bool up)
{
    if (up && counter < 3)
        counter++;
    else if (!up && counter > 0)
        counter--;
}

} // namespace

Predictor::Predictor(const PredictorShape &shape, size_t most_in_flight)
    : local_histories(shape.local_histories), local_counters(shape.local_counters),
      global_counters(shape.global_counters), choice_counters(shape.choice_counters),
      targets(shape.target_entries), returns(shape.return_entries), pending(most_in_flight)
{
}

uint32_t &Predictor::local_history_of(uint64_t pc) { return local_histories[word_of(pc)]; }

Predictor::Target &Predictor::target_of(uint64_t pc) { return targets[word_of(pc)]; }

std::array<Predictor::Target, 2> &Predictor::indirect_set(const Record &record)
{
    uint64_t hash = word_of(record.pc) ^ record.global_history;
    for (size_t age = 0; age < record.path.size(); age++)
        hash ^= word_of(record.path[age]) >> (2 * age);
    return indirect_targets[hash % indirect_targets.size()];
}

void Predictor::advance_histories(const Record &record, uint64_t next_pc)
{
    const uint32_t outcome = record.taken ? 1 : 0;
    global_history = record.global_history << 1 | outcome;
    if (record.conditional)
        local_history_of(record.pc) = record.local_history << 1 | outcome;
    if (record.kind == Kind::IndirectJump && !record.is_return)
        path = {next_pc, record.path[0], record.path[1]};
}

Predictor::Prediction Predictor::predict(uint64_t number, const Instruction &instruction,
                                         uint64_t pc)
{
    // Minor commits a prediction only when a later one is taken, which can be arbitrarily late.
    if (pending.full())
        commit_oldest();
    Record &record = pending.extend();
    record.number = number;
    record.pc = pc;
    record.kind = instruction.kind;
    record.is_return = instruction.is_return && !instruction.is_call;
    record.conditional = instruction.kind != Kind::Jump && instruction.kind != Kind::IndirectJump;
    record.global_history = global_history;
    record.return_top = return_top;
    record.return_address = returns[return_top];
    record.path = path;

    bool wants_taken = true;
    if (record.conditional) {
        record.local_history = local_history_of(pc);
        record.local_said = says_yes(local_counters[record.local_history]);
        record.global_said = says_yes(global_counters[global_history]);
        const bool trusts_global = says_yes(choice_counters[global_history]);
        wants_taken = trusts_global ? record.global_said : record.local_said;
    }

    const uint64_t fall_through = pc + instruction.size;
    uint64_t target = wants_taken && target_of(pc).tag == word_of(pc) ? target_of(pc).address : 0;
    if (instruction.is_call) {
        return_top = (return_top + 1) % returns.size();
        returns[return_top] = fall_through;
    } else if (record.is_return) {
        target = record.return_address != 0 ? record.return_address : target;
        return_top = (return_top + returns.size() - 1) % returns.size();
    }
    if (record.kind == Kind::IndirectJump && !record.is_return)
        for (const Target &way : indirect_set(record))
            target = way.tag == word_of(pc) ? way.address : target;

    record.taken = target != 0;
    const uint64_t next_pc = record.taken ? target : fall_through;
    advance_histories(record, next_pc);
    return {next_pc, record.taken};
}

void Predictor::forget_after(uint64_t number)
{
    for (; !pending.empty() && pending.back().number > number; pending.pop_back()) {
        const Record &record = pending.back();
        global_history = record.global_history;
        if (record.conditional)
            local_history_of(record.pc) = record.local_history;
        return_top = record.return_top;
        if (record.is_return)
            returns[return_top] = record.return_address;
        path = record.path;
    }
}

void Predictor::correct(uint64_t number, uint64_t next_pc, bool taken)
{
    forget_after(number);
    if (pending.empty())
        return;
    Record &record = pending.back();
    record.taken = taken;
    advance_histories(record, next_pc);
    const Target learned{word_of(record.pc), next_pc};
    if (taken && (record.kind == Kind::Branch || record.kind == Kind::Jump)) {
        target_of(record.pc) = learned;
    } else if (record.kind == Kind::IndirectJump && !record.is_return) {
        std::array<Target, 2> &set = indirect_set(record);
        if (set[0].tag != learned.tag)
            set[1] = set[0];
        set[0] = learned;
    }
}

void Predictor::commit_oldest()
{
    const Record &record = pending.front();
    train(global_counters[record.global_history], record.taken);
    if (record.conditional) {
        train(local_counters[record.local_history], record.taken);
        if (record.local_said != record.global_said)
            train(choice_counters[record.global_history], record.global_said == record.taken);
    }
    pending.pop_front();
}

} // namespace rvmod
