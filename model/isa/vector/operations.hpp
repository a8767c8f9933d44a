// The integer operations of the vector extension, a row each.
#pragma once

#include <string_view>

#include "isa/vector/parts.hpp"

namespace rvmod::rvv {

// Where an operation's elements come from and go to.
enum class Shape : uint8_t {
    Plain,
    WithCarry, // v0 is an operand, not a mask
    Widening,
    WideSource, // vs2 is as wide as the result
    Narrowing,
    Extending,
    Comparing,
    CarryOut,
    Reducing,
    WideReducing,
    MaskLogic,
    SlideUp,
    SlideDown,
    Gather,
    ToScalar,
    FromScalar,
    WholeMove,
};

// One element's operands: `a` from vs2, `b` from vs1 or the scalar, and `d` the old result.
struct Element {
    Word a, b, d;
    int64_t signed_a, signed_b;
    Word carry, index;
    unsigned bits; // of the widest of them

    Word shift() const { return b & (bits - 1); }
    template <typename Wide> Word high(Wide x, Wide y) const { return x * y >> bits; }
};

struct Operation {
    const char *name;
    unsigned funct6;
    // Its second operands: v, x, i (signed) or u (unsigned); V and X in the multiplier's encodings.
    std::string_view forms;
    Shape shape;
    Word (*meaning)(const Element &) = nullptr;
    const char *unit = "valu";
    int selector = -1; // what the vs1 field holds, where it tells operations apart
};

__extension__ using Unsigned128 = unsigned __int128;
__extension__ using Signed128 = __int128;

#define MEANS(expression) [](const Element &e) { return static_cast<Word>(expression); }

// clang-format off
inline const std::vector<Operation> operations = {
    {"vadd", 0x00, "vxi", Shape::Plain, MEANS(e.a + e.b)},
    {"vsub", 0x02, "vx", Shape::Plain, MEANS(e.a - e.b)},
    {"vrsub", 0x03, "xi", Shape::Plain, MEANS(e.b - e.a)},
    {"vminu", 0x04, "vx", Shape::Plain, MEANS(std::min(e.a, e.b))},
    {"vmin", 0x05, "vx", Shape::Plain, MEANS(std::min(e.signed_a, e.signed_b))},
    {"vmaxu", 0x06, "vx", Shape::Plain, MEANS(std::max(e.a, e.b))},
    {"vmax", 0x07, "vx", Shape::Plain, MEANS(std::max(e.signed_a, e.signed_b))},
    {"vand", 0x09, "vxi", Shape::Plain, MEANS(e.a & e.b)},
    {"vor", 0x0a, "vxi", Shape::Plain, MEANS(e.a | e.b)},
    {"vxor", 0x0b, "vxi", Shape::Plain, MEANS(e.a ^ e.b)},
    {"vsll", 0x25, "vxu", Shape::Plain, MEANS(e.a << e.shift())},
    {"vsrl", 0x28, "vxu", Shape::Plain, MEANS(e.a >> e.shift())},
    {"vsra", 0x29, "vxu", Shape::Plain, MEANS(e.signed_a >> e.shift())},
    {"vid", 0x14, "V", Shape::Plain, MEANS(e.index), "valu", 17},

    {"vadc", 0x10, "vxi", Shape::WithCarry, MEANS(e.a + e.b + e.carry)},
    {"vsbc", 0x12, "vx", Shape::WithCarry, MEANS(e.a - e.b - e.carry)},
    {"vmerge", 0x17, "vxi", Shape::WithCarry, MEANS(e.carry != 0 ? e.b : e.a)}, // vmv, unmasked
    {"vmadc", 0x11, "vxi", Shape::CarryOut, MEANS((Unsigned128{e.a} + e.b + e.carry) >> e.bits)},
    {"vmsbc", 0x13, "vx", Shape::CarryOut, MEANS(e.a < Unsigned128{e.b} + e.carry)},

    {"vmseq", 0x18, "vxi", Shape::Comparing, MEANS(e.a == e.b)},
    {"vmsne", 0x19, "vxi", Shape::Comparing, MEANS(e.a != e.b)},
    {"vmsltu", 0x1a, "vx", Shape::Comparing, MEANS(e.a < e.b)},
    {"vmslt", 0x1b, "vx", Shape::Comparing, MEANS(e.signed_a < e.signed_b)},
    {"vmsleu", 0x1c, "vxi", Shape::Comparing, MEANS(e.a <= e.b)},
    {"vmsle", 0x1d, "vxi", Shape::Comparing, MEANS(e.signed_a <= e.signed_b)},
    {"vmsgtu", 0x1e, "xi", Shape::Comparing, MEANS(e.a > e.b)},
    {"vmsgt", 0x1f, "xi", Shape::Comparing, MEANS(e.signed_a > e.signed_b)},

    {"vmul", 0x25, "VX", Shape::Plain, MEANS(e.a * e.b), "vmul"},
    {"vmulhu", 0x24, "VX", Shape::Plain, MEANS(e.high<Unsigned128>(e.a, e.b)), "vmul"},
    {"vmulhsu", 0x26, "VX", Shape::Plain, MEANS(e.high<Signed128>(e.signed_a, e.b)), "vmul"},
    {"vmulh", 0x27, "VX", Shape::Plain, MEANS(e.high<Signed128>(e.signed_a, e.signed_b)), "vmul"},
    {"vmadd", 0x29, "VX", Shape::Plain, MEANS(e.a + e.b * e.d), "vmul"},
    {"vnmsub", 0x2b, "VX", Shape::Plain, MEANS(e.a - e.b * e.d), "vmul"},
    {"vmacc", 0x2d, "VX", Shape::Plain, MEANS(e.d + e.a * e.b), "vmul"},
    {"vnmsac", 0x2f, "VX", Shape::Plain, MEANS(e.d - e.a * e.b), "vmul"},
    {"vdivu", 0x20, "VX", Shape::Plain, MEANS(e.b == 0 ? UINT64_MAX : e.a / e.b), "vdiv"},
    {"vdiv", 0x21, "VX", Shape::Plain, MEANS(e.b == 0 ? -1 : Signed128{e.signed_a} / e.signed_b), "vdiv"},
    {"vremu", 0x22, "VX", Shape::Plain, MEANS(e.b == 0 ? e.a : e.a % e.b), "vdiv"},
    {"vrem", 0x23, "VX", Shape::Plain, MEANS(e.b == 0 ? e.a : Signed128{e.signed_a} % e.signed_b), "vdiv"},

    {"vwaddu", 0x30, "VX", Shape::Widening, MEANS(e.a + e.b)},
    {"vwadd", 0x31, "VX", Shape::Widening, MEANS(e.signed_a + e.signed_b)},
    {"vwsubu", 0x32, "VX", Shape::Widening, MEANS(e.a - e.b)},
    {"vwsub", 0x33, "VX", Shape::Widening, MEANS(e.signed_a - e.signed_b)},
    {"vwaddu.w", 0x34, "VX", Shape::WideSource, MEANS(e.a + e.b)},
    {"vwadd.w", 0x35, "VX", Shape::WideSource, MEANS(e.a + e.signed_b)},
    {"vwsubu.w", 0x36, "VX", Shape::WideSource, MEANS(e.a - e.b)},
    {"vwsub.w", 0x37, "VX", Shape::WideSource, MEANS(e.a - e.signed_b)},
    {"vwmulu", 0x38, "VX", Shape::Widening, MEANS(e.a * e.b), "vmul"},
    {"vwmulsu", 0x3a, "VX", Shape::Widening, MEANS(e.signed_a * e.b), "vmul"},
    {"vwmul", 0x3b, "VX", Shape::Widening, MEANS(e.signed_a * e.signed_b), "vmul"},
    {"vwmaccu", 0x3c, "VX", Shape::Widening, MEANS(e.d + e.a * e.b), "vmul"},
    {"vwmacc", 0x3d, "VX", Shape::Widening, MEANS(e.d + e.signed_a * e.signed_b), "vmul"},
    {"vwmaccus", 0x3e, "X", Shape::Widening, MEANS(e.d + e.signed_a * e.b), "vmul"},
    {"vwmaccsu", 0x3f, "VX", Shape::Widening, MEANS(e.d + e.a * e.signed_b), "vmul"},
    {"vnsrl", 0x2c, "vxu", Shape::Narrowing, MEANS(e.a >> e.shift())},
    {"vnsra", 0x2d, "vxu", Shape::Narrowing, MEANS(e.signed_a >> e.shift())},
    {"vzext.vf8", 0x12, "V", Shape::Extending, MEANS(e.a), "valu", 2},
    {"vsext.vf8", 0x12, "V", Shape::Extending, MEANS(e.signed_a), "valu", 3},
    {"vzext.vf4", 0x12, "V", Shape::Extending, MEANS(e.a), "valu", 4},
    {"vsext.vf4", 0x12, "V", Shape::Extending, MEANS(e.signed_a), "valu", 5},
    {"vzext.vf2", 0x12, "V", Shape::Extending, MEANS(e.a), "valu", 6},
    {"vsext.vf2", 0x12, "V", Shape::Extending, MEANS(e.signed_a), "valu", 7},

    // `b` is the running result.
    {"vredsum", 0x00, "V", Shape::Reducing, MEANS(e.a + e.b)},
    {"vredand", 0x01, "V", Shape::Reducing, MEANS(e.a & e.b)},
    {"vredor", 0x02, "V", Shape::Reducing, MEANS(e.a | e.b)},
    {"vredxor", 0x03, "V", Shape::Reducing, MEANS(e.a ^ e.b)},
    {"vredminu", 0x04, "V", Shape::Reducing, MEANS(std::min(e.a, e.b))},
    {"vredmin", 0x05, "V", Shape::Reducing, MEANS(std::min(e.signed_a, e.signed_b))},
    {"vredmaxu", 0x06, "V", Shape::Reducing, MEANS(std::max(e.a, e.b))},
    {"vredmax", 0x07, "V", Shape::Reducing, MEANS(std::max(e.signed_a, e.signed_b))},
    {"vwredsumu", 0x30, "v", Shape::WideReducing, MEANS(e.a + e.b)},
    {"vwredsum", 0x31, "v", Shape::WideReducing, MEANS(e.signed_a + e.b)},

    {"vmandn", 0x18, "V", Shape::MaskLogic, MEANS(e.a & ~e.b)},
    {"vmand", 0x19, "V", Shape::MaskLogic, MEANS(e.a & e.b)},
    {"vmor", 0x1a, "V", Shape::MaskLogic, MEANS(e.a | e.b)},
    {"vmxor", 0x1b, "V", Shape::MaskLogic, MEANS(e.a ^ e.b)},
    {"vmorn", 0x1c, "V", Shape::MaskLogic, MEANS(e.a | ~e.b)},
    {"vmnand", 0x1d, "V", Shape::MaskLogic, MEANS(~(e.a & e.b))},
    {"vmnor", 0x1e, "V", Shape::MaskLogic, MEANS(~(e.a | e.b))},
    {"vmxnor", 0x1f, "V", Shape::MaskLogic, MEANS(~(e.a ^ e.b))},

    {"vslideup", 0x0e, "xu", Shape::SlideUp},
    {"vslide1up", 0x0e, "X", Shape::SlideUp},
    {"vslidedown", 0x0f, "xu", Shape::SlideDown},
    {"vslide1down", 0x0f, "X", Shape::SlideDown},
    {"vrgather", 0x0c, "vxu", Shape::Gather},
    {"vmv.s.x", 0x10, "X", Shape::FromScalar},
    {"vmvr", 0x27, "u", Shape::WholeMove},
    {"vmv.x.s", 0x10, "V", Shape::ToScalar, nullptr, "valu", 0},
    // These fold the set bits of a mask: `index` is one's place, and `d` the answer so far.
    {"vcpop.m", 0x10, "V", Shape::ToScalar, MEANS(e.d + 1), "valu", 16},
    {"vfirst.m", 0x10, "V", Shape::ToScalar, MEANS(std::min(e.d, e.index)), "valu", 17},
};
// clang-format on

#undef MEANS

// The letter in `Operation::forms` for each funct3; f and F are the floating-point encodings.
constexpr std::string_view form_letters = "vfVixFX";
constexpr unsigned first_set_bit_selector = 17;

// An instruction of the table, with the sizes that follow from its shape.
struct Arithmetic : Fields {
    Arithmetic(const Hart &hart, const Instruction &instruction, const Operation &row)
        : Fields(hart, instruction), operation(row), form(form_letters[funct3]), result_bits(bits),
          source_bits(bits)
    {
        const Shape shape = row.shape;
        if (shape == Shape::Widening || shape == Shape::WideSource || shape == Shape::WideReducing)
            result_bits = 2 * bits;
        if (shape == Shape::WideSource || shape == Shape::Narrowing)
            source_bits = 2 * bits;
        if (shape == Shape::Extending)
            source_bits = bits >> (4 - vs1 / 2);
    }

    bool has_vs1() const { return (form == 'v' || form == 'V') && operation.selector < 0; }
    bool has_rs1() const { return form == 'x' || form == 'X'; }
    unsigned eighths_for(unsigned element_bits) const
    {
        return type.eighths() * element_bits / bits;
    }

    const Operation &operation;
    char form;
    unsigned result_bits, source_bits; // of vd and of vs2
};

// Does the whole instruction's work. Its `immediate` is its row in `operations`.
void execute_arithmetic(Hart &hart, const Instruction &self, Outcome &outcome);

} // namespace rvmod::rvv
