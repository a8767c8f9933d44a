#include "cores/predictor.hpp"

#include "isa/encoding.hpp"

namespace rvmod {

Predictor::Predictor(const PredictorShape &shape, size_t most_in_flight)
    : local_histories(shape.local_histories), local_counters(shape.local_counters),
      global_counters(shape.global_counters), choice_counters(shape.choice_counters),
      targets(shape.target_entries), returns(shape.return_entries), pending(most_in_flight)
{
}

void Predictor::train(Counter &counter, bool up)
{
    using C = Counter;
    static constexpr std::array<std::array<C, 4>, 2> moved = {
        {{C::Never, C::Never, C::Seldom, C::Often}, {C::Seldom, C::Often, C::Always, C::Always}}};
    counter = moved[up ? 1 : 0][static_cast<size_t>(counter)];
}

Pc Predictor::buffered_target(uint64_t key) const
{
    return targets[key].key == key ? targets[key].pc : not_taken;
}

std::array<Predictor::Target, 2> &Predictor::indirect_set(const Record &record)
{
    uint64_t hash = record.key ^ record.global_history;
    for (size_t age = 0; age < record.path.size(); age++)
        hash ^= record.path[age] >> (key_shift + 2 * age);
    return indirect_targets[hash % indirect_targets.size()];
}

void Predictor::advance_histories(const Record &record, Pc next_pc)
{
    const uint32_t outcome = record.taken ? 1 : 0;
    global_history = record.global_history << 1 | outcome;
    if (record.is_conditional())
        local_histories[record.key] = record.local_history << 1 | outcome;
    else if (record.sort == Sort::IndirectJump)
        path = {address_of(next_pc), record.path[0], record.path[1]};
}

[[gnu::noinline]] Pc Predictor::predict_jump(Record &record, const Instruction &instruction)
{
    record.sort = instruction.kind == Kind::Jump ? Sort::Jump : Sort::IndirectJump;
    record.sets_mode = field(instruction.word, 6, 0) == OP_V;
    record.return_top = return_top;
    record.return_address = returns[return_top];
    record.path = path;
    Pc target = buffered_target(record.key);
    if (instruction.is_call) {
        return_top = return_top + 1 == returns.size() ? 0 : return_top + 1;
        returns[return_top] = instruction.next_pc;
    } else if (instruction.is_return) {
        record.sort = Sort::Return;
        target = record.return_address != 0 ? record.return_address : target;
        return_top = (return_top == 0 ? returns.size() : return_top) - 1;
    }
    if (record.sort == Sort::IndirectJump)
        for (const Target &way : indirect_set(record))
            target = way.key == record.key ? way.pc : target;
    record.taken = target != not_taken;
    advance_histories(record, record.taken ? target : instruction.next_pc);
    return target;
}

Pc Predictor::predict(uint64_t number, const Instruction &instruction)
{
    // Minor commits a prediction only when a later one is taken, which can be arbitrarily late.
    if (pending.full())
        make_room();
    Record &record = pending.extend();
    const uint64_t key = instruction.address >> key_shift;
    const uint32_t global = global_history;
    record.number = number;
    record.key = key;
    record.global_history = global;
    if (instruction.kind == Kind::Jump || instruction.kind == Kind::IndirectJump)
        return predict_jump(record, instruction);

    uint32_t &local = local_histories[key];
    const bool local_said = local_counters[local] >= Counter::Often;
    const bool global_said = global_counters[global] >= Counter::Often;
    const bool says_taken = choice_counters[global] >= Counter::Often ? global_said : local_said;
    const Pc target = says_taken ? buffered_target(key) : not_taken;
    const uint32_t taken = target != not_taken ? 1 : 0;
    record.local_history = local;
    record.sort = instruction.kind == Kind::Branch ? Sort::Branch : Sort::SystemCall;
    record.taken = taken != 0;
    record.local_said = local_said;
    record.global_said = global_said;
    local = local << 1 | taken;
    global_history = global << 1 | taken;
    return target;
}

[[gnu::cold, gnu::noinline]] void Predictor::make_room() { commit_oldest(); }

void Predictor::forget_after(uint64_t number)
{
    for (; !pending.empty() && pending.back().number > number; pending.pop_back()) {
        const Record &record = pending.back();
        global_history = record.global_history;
        if (record.is_conditional()) {
            local_histories[record.key] = record.local_history;
            continue;
        }
        return_top = record.return_top;
        if (record.sort == Sort::Return)
            returns[return_top] = record.return_address;
        path = record.path;
    }
}

[[gnu::noinline]] void Predictor::correct(uint64_t number, Pc next_pc, bool taken)
{
    forget_after(number);
    if (pending.empty())
        return;
    Record &record = pending.back();
    record.taken = taken;
    advance_histories(record, next_pc);
    const Target learned{record.key, next_pc};
    if (taken && (record.sort == Sort::Branch || record.sort == Sort::Jump)) {
        targets[record.key] = learned;
    } else if (record.sort == Sort::IndirectJump && (taken || !record.sets_mode)) {
        std::array<Target, 2> &set = indirect_set(record);
        if (set[0].key != learned.key)
            set[1] = set[0];
        set[0] = learned;
    }
}

void Predictor::commit_oldest()
{
    const Record &record = pending.front();
    train(global_counters[record.global_history], record.taken);
    if (record.is_conditional()) {
        train(local_counters[record.local_history], record.taken);
        if (record.local_said != record.global_said)
            train(choice_counters[record.global_history], record.global_said == record.taken);
    }
    pending.pop_front();
}

} // namespace rvmod
