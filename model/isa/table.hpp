// The instruction set is a table: an extension is one file, and an instruction one row of it.
#pragma once

#include <vector>

#include "isa/encoding.hpp"
#include "isa/hart.hpp"

namespace rvmod {

using Word = uint64_t;

// Which bits identify an encoding, and what its other fields hold.
struct Form {
    uint32_t mask;
    const char *registers; // for rd, rs1, rs2 and rs3 in turn: x, f, v, or - for none
    int32_t (*immediate)(uint32_t word) = nullptr;
};

// Turns `whole`, whose fields have been read, into its micro-operations. Each starts as a copy.
// Leaving `parts` empty makes the instruction illegal.
using Expand = void (*)(Hart &hart, const Instruction &whole, std::vector<Instruction> &parts);

struct Meaning {
    Execute execute;
    Kind kind = Kind::Compute;
    uint16_t access_bytes = 0;
    Expand expand = nullptr;
};

struct Row {
    const char *name;
    Form form;
    uint32_t match;
    Meaning meaning;
    const char *unit = "alu"; // for computing and jumping
};

// A control and status register. It is only touched by an instruction that runs alone.
struct Csr {
    uint32_t number;
    Word (*read)(const Hart &hart, const Instruction &self);
    void (*write)(Hart &hart, Word value) = nullptr;
};

// Defining one adds its rows to the table.
struct Extension {
    Extension(std::initializer_list<Row> rows, std::initializer_list<Csr> registers = {});
};

// Of the rows that fit, the one that fixes most bits; or null.
const Row *find_row(uint32_t word);
const Csr *find_csr(uint32_t number);

namespace forms {

constexpr int32_t i_immediate(uint32_t word) { return sign_extend(field(word, 31, 20), 12); }
constexpr int32_t shift_amount(uint32_t word) { return field(word, 25, 20); }
constexpr int32_t s_immediate(uint32_t word)
{
    return sign_extend(field(word, 31, 25) << 5 | field(word, 11, 7), 12);
}

constexpr Form R{0xfe00707f, "xxx"}, Unary{0xfff0707f, "xx"};
constexpr Form I{0x707f, "xx", i_immediate}, S{0x707f, "-xx", s_immediate};
constexpr Form Shift{0xfc00707f, "xx", shift_amount}, ShiftWord{0xfe00707f, "xx", shift_amount};

} // namespace forms

constexpr int64_t as_signed(Word value) { return static_cast<int64_t>(value); }
constexpr uint32_t low_half(Word value) { return static_cast<uint32_t>(value); }
constexpr Word widen(Word value) { return static_cast<int64_t>(static_cast<int32_t>(value)); }

template <typename T> constexpr T rotate_right(T value, Word amount)
{
    constexpr unsigned last_bit = 8 * sizeof(T) - 1;
    return value >> (amount & last_bit) | value << (-amount & last_bit);
}

// Each of these wraps a lambda in a function of its own, so that one call runs the instruction.

// rd = f(rs1, rs2), where an immediate takes the place of rs2.
template <typename F> Meaning binary(F given)
{
    static const F f = given;
    return {[](Hart &hart, const Instruction &self, Outcome &) {
        auto &x = hart.registers;
        x[self.rd] = f(x[self.rs1], x[self.rs2] + self.immediate);
    }};
}

// rd = f(rs1).
template <typename F> Meaning unary(F given)
{
    static const F f = given;
    return {[](Hart &hart, const Instruction &self, Outcome &) {
        hart.registers[self.rd] = f(hart.registers[self.rs1]);
    }};
}

// The value is extended as a T is, and then has `set_bits` set.
template <typename T, Word set_bits = 0> Meaning load()
{
    const Execute execute = [](Hart &hart, const Instruction &self, Outcome &outcome) {
        T value = 0;
        if (hart.load(hart.registers[self.rs1] + self.immediate, &value, sizeof value, outcome))
            hart.registers[self.rd] = static_cast<Word>(int64_t(value)) | set_bits;
    };
    return {execute, Kind::Load, sizeof(T)};
}

template <typename T> Meaning store()
{
    const Execute execute = [](Hart &hart, const Instruction &self, Outcome &outcome) {
        const auto value = static_cast<T>(hart.registers[self.rs2]);
        hart.store(hart.registers[self.rs1] + self.immediate, &value, sizeof value, outcome);
    };
    return {execute, Kind::Store, sizeof(T)};
}

} // namespace rvmod
