#pragma once

#include <array>
#include <cstdint>

#include <rvmod/instruction_table.h>

#include "machine.hpp"

namespace rvmod {

// One numbering for all registers: x0 to x31, the state registers, f0 to f31, then a sink that
// takes what is written to x0.
constexpr unsigned first_state_register = 32;
constexpr unsigned first_float_register = first_state_register + RVMOD_STATE_REGISTERS;
constexpr unsigned sink_register = first_float_register + 32;
constexpr unsigned register_count = sink_register + 1;

// clang-format off
enum class Op : uint8_t {
    Add, Sub, Sll, Slt, Sltu, Xor, Srl, Sra, Or, And, Addw, Subw, Sllw, Srlw, Sraw, Auipc,
    Mul, Mulh, Mulhsu, Mulhu, Mulw, Div, Divu, Rem, Remu, Divw, Divuw, Remw, Remuw,
    Sh1add, Sh2add, Sh3add, Adduw, Sh1adduw, Sh2adduw, Sh3adduw, Slliuw,
    Andn, Orn, Xnor, Min, Minu, Max, Maxu, Rol, Ror, Rolw, Rorw,
    Clz, Ctz, Cpop, Clzw, Ctzw, Cpopw, Sextb, Sexth, Zexth, Orcb, Rev8,
    Beq, Bne, Blt, Bge, Bltu, Bgeu, Jal, Jalr,
    LoadSigned, LoadUnsigned, LoadBoxed, Store,
    Lr, Sc, Amoswap, Amoadd, Amoxor, Amoand, Amoor, Amomin, Amomax, Amominu, Amomaxu,
    Fence, FenceI, Ecall, CsrWrite, CsrSet, CsrClear,
    Added, Breakpoint, Illegal, Unfetchable
};
// clang-format on

// How a pipeline treats an instruction.
enum class Kind : uint8_t {
    Compute,
    Load,
    Store,
    Atomic,
    Branch,
    Jump,
    IndirectJump,
    Fence,
    Serializing, // runs alone, once everything older has committed
    Invalid
};

struct Instruction {
    Op op = Op::Illegal;
    Kind kind = Kind::Invalid;
    uint8_t size = 0;
    uint8_t unit = no_unit;
    // The second operand is x[rs2] + immediate, one of them zero, except in a store or a branch.
    uint8_t rd = sink_register, rs1 = 0, rs2 = 0;
    uint8_t access_bytes = 0;
    int32_t immediate = 0;
    uint32_t word = 0;
    bool is_call = false, is_return = false;
    // Every register read or written but x0, which carries no dependence. The spare places name x0
    // and the sink, so that the first few can be used without looking at the counts.
    uint8_t source_count = 0, result_count = 0;
    std::array<uint8_t, RVMOD_OPERANDS> sources{};
    std::array<uint8_t, 1 + RVMOD_STATE_REGISTERS> results{sink_register};
    const rvmod_instruction *added = nullptr;

    bool is_memory() const { return kind >= Kind::Load && kind <= Kind::Atomic; }
    bool is_control() const { return kind >= Kind::Branch && kind <= Kind::IndirectJump; }
    // A fence, or an atomic operation with its acquire bit set.
    bool orders_later_accesses() const
    {
        return kind == Kind::Fence || (kind == Kind::Atomic && (word >> 26 & 1) != 0);
    }
    bool writes_memory() const { return kind == Kind::Store || kind == Kind::Atomic; }
};

} // namespace rvmod
