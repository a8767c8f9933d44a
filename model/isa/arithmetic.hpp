#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "isa/instruction.hpp"

// What each stock operation computes, on values alone.
namespace rvmod::arithmetic {

inline uint64_t widen(uint64_t word) { return static_cast<int64_t>(static_cast<int32_t>(word)); }

template <typename T> bool overflows(T a, T b)
{
    return std::numeric_limits<T>::is_signed && a == std::numeric_limits<T>::min() && b == T(-1);
}

template <typename T> T quotient(T a, T b)
{
    if (b == 0)
        return T(-1);
    return overflows(a, b) ? a : a / b;
}

template <typename T> T remainder(T a, T b)
{
    if (b == 0)
        return a;
    return overflows(a, b) ? 0 : a % b;
}

template <typename T> T rotate_right(T value, uint64_t amount)
{
    constexpr unsigned last_bit = 8 * sizeof(T) - 1;
    return value >> (amount & last_bit) | value << (-amount & last_bit);
}

inline uint64_t or_combine(uint64_t value)
{
    uint64_t result = 0;
    for (uint64_t byte = 0xff; byte != 0; byte <<= 8)
        result |= (value & byte) != 0 ? byte : 0;
    return result;
}

inline uint64_t compute(Op op, uint64_t a, uint64_t b)
{
    const auto signed_a = static_cast<int64_t>(a);
    const auto signed_b = static_cast<int64_t>(b);
    const auto low_a = static_cast<uint32_t>(a);
    const auto low_b = static_cast<uint32_t>(b);
    const auto word_a = static_cast<int32_t>(a);
    const auto word_b = static_cast<int32_t>(b);
    switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Sll: return a << (b & 63);
    case Op::Slt: return signed_a < signed_b ? 1 : 0;
    case Op::Sltu: return a < b ? 1 : 0;
    case Op::Xor: return a ^ b;
    case Op::Srl: return a >> (b & 63);
    case Op::Sra: return signed_a >> (b & 63);
    case Op::Or: return a | b;
    case Op::And: return a & b;
    case Op::Addw: return widen(a + b);
    case Op::Subw: return widen(a - b);
    case Op::Sllw: return widen(a << (b & 31));
    case Op::Srlw: return widen(low_a >> (b & 31));
    case Op::Sraw: return widen(word_a >> (b & 31));
    case Op::Mul: return a * b;
    case Op::Mulh: return static_cast<__int128>(signed_a) * signed_b >> 64;
    case Op::Mulhsu: return static_cast<__int128>(signed_a) * b >> 64;
    case Op::Mulhu: return static_cast<unsigned __int128>(a) * b >> 64;
    case Op::Mulw: return widen(a * b);
    case Op::Div: return quotient(signed_a, signed_b);
    case Op::Divu: return quotient(a, b);
    case Op::Rem: return remainder(signed_a, signed_b);
    case Op::Remu: return remainder(a, b);
    case Op::Divw: return widen(quotient(word_a, word_b));
    case Op::Divuw: return widen(quotient(low_a, low_b));
    case Op::Remw: return widen(remainder(word_a, word_b));
    case Op::Remuw: return widen(remainder(low_a, low_b));
    case Op::Sh1add: return (a << 1) + b;
    case Op::Sh2add: return (a << 2) + b;
    case Op::Sh3add: return (a << 3) + b;
    case Op::Adduw: return low_a + b;
    case Op::Sh1adduw: return (uint64_t{low_a} << 1) + b;
    case Op::Sh2adduw: return (uint64_t{low_a} << 2) + b;
    case Op::Sh3adduw: return (uint64_t{low_a} << 3) + b;
    case Op::Slliuw: return uint64_t{low_a} << (b & 63);
    case Op::Andn: return a & ~b;
    case Op::Orn: return a | ~b;
    case Op::Xnor: return ~(a ^ b);
    case Op::Min: return std::min(signed_a, signed_b);
    case Op::Minu: return std::min(a, b);
    case Op::Max: return std::max(signed_a, signed_b);
    case Op::Maxu: return std::max(a, b);
    case Op::Rol: return rotate_right(a, -b);
    case Op::Ror: return rotate_right(a, b);
    case Op::Rolw: return widen(rotate_right(low_a, -b));
    case Op::Rorw: return widen(rotate_right(low_a, b));
    case Op::Clz: return a == 0 ? 64 : __builtin_clzll(a);
    case Op::Ctz: return a == 0 ? 64 : __builtin_ctzll(a);
    case Op::Cpop: return __builtin_popcountll(a);
    case Op::Clzw: return low_a == 0 ? 32 : __builtin_clz(low_a);
    case Op::Ctzw: return low_a == 0 ? 32 : __builtin_ctz(low_a);
    case Op::Cpopw: return __builtin_popcount(low_a);
    case Op::Sextb: return static_cast<int64_t>(a << 56) >> 56;
    case Op::Sexth: return static_cast<int64_t>(a << 48) >> 48;
    case Op::Zexth: return a & 0xffff;
    case Op::Orcb: return or_combine(a);
    default: return __builtin_bswap64(a);
    }
}

inline bool branch_taken(Op op, uint64_t a, uint64_t b)
{
    switch (op) {
    case Op::Beq: return a == b;
    case Op::Bne: return a != b;
    case Op::Blt: return static_cast<int64_t>(a) < static_cast<int64_t>(b);
    case Op::Bge: return static_cast<int64_t>(a) >= static_cast<int64_t>(b);
    case Op::Bltu: return a < b;
    default: return a >= b;
    }
}

// What an atomic operation stores. Words must be sign-extended, which keeps both their orders.
inline uint64_t combine(Op op, uint64_t old, uint64_t operand)
{
    switch (op) {
    case Op::Amoadd: return old + operand;
    case Op::Amoxor: return old ^ operand;
    case Op::Amoand: return old & operand;
    case Op::Amoor: return old | operand;
    case Op::Amomin: return compute(Op::Min, old, operand);
    case Op::Amomax: return compute(Op::Max, old, operand);
    case Op::Amominu: return std::min(old, operand);
    case Op::Amomaxu: return std::max(old, operand);
    default: return operand;
    }
}

} // namespace rvmod::arithmetic
