// Floating point: F and D. Bit 25 gives the precision, so most rows stand for both.
#include <limits>

#include "isa/ieee.hpp"
#include "isa/table.hpp"

namespace rvmod::f_d {

using namespace forms;
using namespace ieee;

constexpr Word box = ~Word{UINT32_MAX}; // a single is kept with these bits set
constexpr unsigned dynamic_rounding = 7;

// One instruction's view of the registers.
struct Call {
    const Hart &hart;
    const Instruction &self;
    Format format;
    Context context;

    Float read(unsigned number, Format as) const
    {
        const Word bits = hart.registers[number];
        if (as.fraction_bits == binary64.fraction_bits)
            return {bits, as};
        return {(bits & box) == box ? bits & ~box : as.quiet_nan(), as};
    }
    Float a() const { return read(self.rs1, format); }
    Float b() const { return read(self.rs2, format); }
    Float c() const { return read(self.rs3, format); }
    Word raw() const { return hart.registers[self.rs1]; }
};

Word as_register(Word integer) { return integer; }
Word as_register(Float a)
{
    return a.format.fraction_bits == binary64.fraction_bits ? a.bits : a.bits | box;
}

[[gnu::cold, gnu::noinline]] void refuse_rounding(Hart &hart, const Instruction &self, Word mode)
{
    hart.stop_if_committed("illegal instruction " + hex(self.word) + " at " + hex(self.address) +
                           ": " + self.name + " has no rounding mode " + std::to_string(mode));
}

Rounding rounding_of(Hart &hart, const Instruction &self)
{
    const Word own = field(self.word, 14, 12);
    const Word mode = own == dynamic_rounding ? hart.rounding_mode : own;
    if (mode <= nearest_away)
        return static_cast<Rounding>(mode);
    refuse_rounding(hart, self, mode);
    return nearest_even;
}

// rd = f(call), and its flags accrue. Where funct3 is not a rounding mode it is a legal one.
template <typename F> Meaning result(F given)
{
    static const F f = given;
    return {[](Hart &hart, const Instruction &self, Outcome &) {
        const Format format = field(self.word, 25, 25) != 0 ? binary64 : binary32;
        Call call{hart, self, format, {rounding_of(hart, self)}};
        hart.registers[self.rd] = as_register(f(call));
        if ((call.context.flags & ~hart.float_flags) != 0)
            hart.journal.set(hart.float_flags, hart.float_flags | call.context.flags);
    }};
}

template <Float (*operation)(Float, Float, Context &)> Meaning arithmetic()
{
    return result([](Call &f) { return operation(f.a(), f.b(), f.context); });
}

template <bool negates_product, bool negates_addend> Meaning fused()
{
    return result([](Call &f) {
        return multiply_add(negates_product ? -f.a() : f.a(), f.b(),
                            negates_addend ? -f.c() : f.c(), f.context);
    });
}

template <Order least, Order most> Meaning comparison()
{
    return result([](Call &f) -> Word {
        const Order order = compare(f.a(), f.b(), least == equal, f.context);
        return order >= least && order <= most ? 1 : 0;
    });
}

template <typename T> Meaning to()
{
    return result([](Call &f) -> Word {
        using Limits = std::numeric_limits<T>;
        return static_cast<std::make_signed_t<T>>(
            to_integer(f.a(), Limits::min(), Limits::max(), f.context));
    });
}

template <typename T> Meaning from()
{
    return result(
        [](Call &f) { return from_integer(static_cast<T>(f.raw()), f.format, f.context); });
}

template <const Format &source> Meaning from_format()
{
    return result([](Call &f) { return convert(f.read(f.self.rs1, source), f.format, f.context); });
}

constexpr Form Load{0x707f, "fx", i_immediate}, Store{0x707f, "-xf", s_immediate};
constexpr Form Fused{0x0400007f, "ffff"}, Rounded{0xfc00007f, "fff"}, Exact{0xfc00707f, "fff"};
constexpr Form Root{0xfdf0007f, "ff"}, Resize{0xfff0007f, "ff"}, Compare{0xfc00707f, "xff"};
constexpr Form ToInteger{0xfdf0007f, "xf"}, FromInteger{0xfdf0007f, "fx"};
constexpr Form MoveOut{0xfff0707f, "xf"}, MoveIn{0xfff0707f, "fx"};

// clang-format off
const Extension rows({
    {"flw", Load, code(LOAD_FP, 2), load<uint32_t, box>()},
    {"fld", Load, code(LOAD_FP, 3), load<uint64_t>()},
    {"fsw", Store, code(STORE_FP, 2), store<uint32_t>()},
    {"fsd", Store, code(STORE_FP, 3), store<uint64_t>()},

    {"fadd", Rounded, code(OP_FP, 0, 0x00), arithmetic<add>(), "fadd"},
    {"fsub", Rounded, code(OP_FP, 0, 0x04), result([](Call &f) { return add(f.a(), -f.b(), f.context); }), "fadd"},
    {"fmul", Rounded, code(OP_FP, 0, 0x08), arithmetic<multiply>(), "fmul"},
    {"fdiv", Rounded, code(OP_FP, 0, 0x0c), arithmetic<divide>(), "fdiv"},
    {"fsqrt", Root, code(OP_FP, 0, 0x2c), result([](Call &f) { return square_root(f.a(), f.context); }), "fsqrt"},
    {"fmadd", Fused, MADD, fused<false, false>(), "fmadd"},
    {"fmsub", Fused, MSUB, fused<false, true>(), "fmadd"},
    {"fnmsub", Fused, NMSUB, fused<true, false>(), "fmadd"},
    {"fnmadd", Fused, NMADD, fused<true, true>(), "fmadd"},

    {"fsgnj", Exact, code(OP_FP, 0, 0x10), result([](Call &f) { return f.a().with_sign(f.b().is_negative()); }), "fmisc"},
    {"fsgnjn", Exact, code(OP_FP, 1, 0x10), result([](Call &f) { return f.a().with_sign(!f.b().is_negative()); }), "fmisc"},
    {"fsgnjx", Exact, code(OP_FP, 2, 0x10), result([](Call &f) { return f.b().is_negative() ? -f.a() : f.a(); }), "fmisc"},
    {"fclass", {0xfdf0707f, "xf"}, code(OP_FP, 1, 0x70), result([](Call &f) { return Word{1} << classify(f.a()); }), "fmisc"},
    {"fmin", Exact, code(OP_FP, 0, 0x14), result([](Call &f) { return choose(f.a(), f.b(), less, f.context); }), "fadd"},
    {"fmax", Exact, code(OP_FP, 1, 0x14), result([](Call &f) { return choose(f.a(), f.b(), greater, f.context); }), "fadd"},
    {"fle", Compare, code(OP_FP, 0, 0x50), comparison<less, equal>(), "fadd"},
    {"flt", Compare, code(OP_FP, 1, 0x50), comparison<less, less>(), "fadd"},
    {"feq", Compare, code(OP_FP, 2, 0x50), comparison<equal, equal>(), "fadd"},

    {"fcvt.w", ToInteger, code(OP_FP, 0, 0x60, 0), to<int32_t>(), "fadd"},
    {"fcvt.wu", ToInteger, code(OP_FP, 0, 0x60, 1), to<uint32_t>(), "fadd"},
    {"fcvt.l", ToInteger, code(OP_FP, 0, 0x60, 2), to<int64_t>(), "fadd"},
    {"fcvt.lu", ToInteger, code(OP_FP, 0, 0x60, 3), to<uint64_t>(), "fadd"},
    {"fcvt from w", FromInteger, code(OP_FP, 0, 0x68, 0), from<int32_t>(), "fadd"},
    {"fcvt from wu", FromInteger, code(OP_FP, 0, 0x68, 1), from<uint32_t>(), "fadd"},
    {"fcvt from l", FromInteger, code(OP_FP, 0, 0x68, 2), from<int64_t>(), "fadd"},
    {"fcvt from lu", FromInteger, code(OP_FP, 0, 0x68, 3), from<uint64_t>(), "fadd"},
    {"fcvt.s.d", Resize, code(OP_FP, 0, 0x20, 1), from_format<binary64>(), "fadd"},
    {"fcvt.d.s", Resize, code(OP_FP, 0, 0x21, 0), from_format<binary32>(), "fadd"},
    {"fmv.x.w", MoveOut, code(OP_FP, 0, 0x70), unary([](Word a) { return widen(a); }), "fadd"},
    {"fmv.x.d", MoveOut, code(OP_FP, 0, 0x71), unary([](Word a) { return a; }), "fadd"},
    {"fmv.w.x", MoveIn, code(OP_FP, 0, 0x78), unary([](Word a) { return a | box; }), "fadd"},
    {"fmv.d.x", MoveIn, code(OP_FP, 0, 0x79), unary([](Word a) { return a; }), "fadd"},
}, {
    {1, [](const Hart &hart, const Instruction &) { return hart.float_flags; },
        [](Hart &hart, Word value) { hart.float_flags = value & 31; }},
    {2, [](const Hart &hart, const Instruction &) { return hart.rounding_mode; },
        [](Hart &hart, Word value) { hart.rounding_mode = value & 7; }},
    {3, [](const Hart &hart, const Instruction &) { return hart.rounding_mode << 5 | hart.float_flags; },
        [](Hart &hart, Word value) { hart.float_flags = value & 31, hart.rounding_mode = value >> 5 & 7; }},
});
// clang-format on

} // namespace rvmod::f_d
