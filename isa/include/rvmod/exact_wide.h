/* The operations of instruction meanings on 256 bits, in two's complement. A value may also be
 * unsigned and use all 256, so an operation that depends on the sign is told which it is. */
#ifndef RVMOD_EXACT_WIDE_H
#define RVMOD_EXACT_WIDE_H

#include "exact.h"

typedef struct {
    rvmod_u128 low, high;
} rvmod_u256;

static inline rvmod_u256 rvmod_halves(rvmod_u128 low, rvmod_u128 high)
{
    const rvmod_u256 value = {low, high};
    return value;
}

static inline rvmod_u256 rvmod_wide_of(uint64_t w0, uint64_t w1, uint64_t w2, uint64_t w3)
{
    return rvmod_halves((rvmod_u128)w1 << 64 | w0, (rvmod_u128)w3 << 64 | w2);
}

/* All ones if the value is negative. */
static inline rvmod_u128 rvmod_sign(rvmod_u128 top, int is_signed)
{
    return is_signed != 0 ? -(top >> 127) : 0;
}

static inline rvmod_u256 rvmod_widen(rvmod_u128 value, int is_signed)
{
    return rvmod_halves(value, rvmod_sign(value, is_signed));
}

static inline rvmod_u128 rvmod_narrow(rvmod_u256 value) { return value.low; }

static inline rvmod_u256 rvmod_wide_add(rvmod_u256 a, rvmod_u256 b)
{
    return rvmod_halves(a.low + b.low, a.high + b.high + (a.low + b.low < a.low));
}

static inline rvmod_u256 rvmod_wide_sub(rvmod_u256 a, rvmod_u256 b)
{
    return rvmod_halves(a.low - b.low, a.high - b.high - (a.low < b.low));
}

static inline rvmod_u256 rvmod_wide_mul(rvmod_u256 a, rvmod_u256 b)
{
    const rvmod_u128 a0 = (uint64_t)a.low, a1 = a.low >> 64;
    const rvmod_u128 b0 = (uint64_t)b.low, b1 = b.low >> 64;
    const rvmod_u128 first = a1 * b0 + (a0 * b0 >> 64), second = a0 * b1 + (uint64_t)first;
    const rvmod_u128 carried = a1 * b1 + (first >> 64) + (second >> 64);
    return rvmod_halves(a.low * b.low, carried + a.low * b.high + a.high * b.low);
}

static inline rvmod_u256 rvmod_wide_and(rvmod_u256 a, rvmod_u256 b)
{
    return rvmod_halves(a.low & b.low, a.high & b.high);
}

static inline rvmod_u256 rvmod_wide_or(rvmod_u256 a, rvmod_u256 b)
{
    return rvmod_halves(a.low | b.low, a.high | b.high);
}

static inline rvmod_u256 rvmod_wide_xor(rvmod_u256 a, rvmod_u256 b)
{
    return rvmod_halves(a.low ^ b.low, a.high ^ b.high);
}

static inline rvmod_u256 rvmod_wide_shift_left(rvmod_u256 a, rvmod_u256 amount)
{
    const unsigned bits = (unsigned)amount.low & 127U;
    if (amount.low >= 128)
        return rvmod_halves(0, a.low << bits);
    return rvmod_halves(a.low << bits, a.high << bits | a.low >> 1 >> (127 - bits));
}

static inline rvmod_u256 rvmod_wide_shift_right(rvmod_u256 a, rvmod_u256 amount, int is_signed)
{
    const unsigned bits = (unsigned)amount.low & 127U;
    const rvmod_u128 sign = rvmod_sign(a.high, is_signed);
    const rvmod_u128 top = ((a.high ^ sign) >> bits) ^ sign;
    if (amount.low >= 128)
        return rvmod_halves(top, sign);
    return rvmod_halves(a.low >> bits | a.high << 1 << (127 - bits), top);
}

/* Rounds down. The divisor is an unsigned word, and 0 means 2^64. */
static inline rvmod_u256 rvmod_wide_quotient(rvmod_u256 a, rvmod_u256 divisor, int is_signed)
{
    const rvmod_u128 sign = rvmod_sign(a.high, is_signed);
    const rvmod_u128 low = a.low ^ sign, high = a.high ^ sign;
    const uint64_t word = (uint64_t)divisor.low;
    const rvmod_u128 middle = rvmod_remainder(high, word) << 64 | low >> 64;
    const rvmod_u128 bottom = rvmod_remainder(middle, word) << 64 | (uint64_t)low;
    return rvmod_halves((rvmod_quotient(middle, word) << 64 | rvmod_quotient(bottom, word)) ^ sign,
                        rvmod_quotient(high, word) ^ sign);
}

static inline rvmod_u256 rvmod_wide_remainder(rvmod_u256 a, rvmod_u256 divisor, int is_signed)
{
    const rvmod_u256 quotient = rvmod_wide_quotient(a, divisor, is_signed);
    return rvmod_halves((uint64_t)(a.low - quotient.low * divisor.low), 0);
}

static inline rvmod_u256 rvmod_wide_equal(rvmod_u256 a, rvmod_u256 b, int a_signed, int b_signed)
{
    const int same_sign = rvmod_sign(a.high, a_signed) == rvmod_sign(b.high, b_signed);
    return rvmod_halves(same_sign && a.high == b.high && a.low == b.low, 0);
}

static inline rvmod_u256 rvmod_wide_less(rvmod_u256 a, rvmod_u256 b, int a_signed, int b_signed)
{
    if (rvmod_sign(a.high, a_signed) != rvmod_sign(b.high, b_signed))
        return rvmod_halves(rvmod_sign(a.high, a_signed) & 1U, 0);
    return rvmod_halves(a.high != b.high ? a.high < b.high : a.low < b.low, 0);
}

static inline rvmod_u256 rvmod_wide_select(rvmod_u256 test, rvmod_u256 a, rvmod_u256 b)
{
    return (test.low | test.high) != 0 ? a : b;
}

static inline rvmod_u256 rvmod_wide_signed(rvmod_u256 a, unsigned bits)
{
    const rvmod_u256 spare = rvmod_halves(256 - bits, 0);
    return rvmod_wide_shift_right(rvmod_wide_shift_left(a, spare), spare, 1);
}

#endif
