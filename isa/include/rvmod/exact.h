/* Division as instruction meanings define it: it rounds down, and a divisor of 0 means 2^64.
 * The signed forms read their first argument in two's complement. */
#ifndef RVMOD_EXACT_H
#define RVMOD_EXACT_H

#include <stdint.h>

__extension__ typedef unsigned __int128 rvmod_u128;
__extension__ typedef __int128 rvmod_i128;

static inline rvmod_u128 rvmod_quotient(rvmod_u128 value, uint64_t divisor)
{
    return divisor == 0 ? value >> 64 : value / divisor;
}

static inline rvmod_u128 rvmod_remainder(rvmod_u128 value, uint64_t divisor)
{
    return divisor == 0 ? (uint64_t)value : value % divisor;
}

static inline rvmod_u128 rvmod_signed_quotient(rvmod_u128 value, uint64_t divisor)
{
    return (rvmod_i128)value < 0 ? ~rvmod_quotient(~value, divisor)
                                 : rvmod_quotient(value, divisor);
}

static inline rvmod_u128 rvmod_signed_remainder(rvmod_u128 value, uint64_t divisor)
{
    return (uint64_t)(value - rvmod_signed_quotient(value, divisor) * divisor);
}

/* Functions, because a compiler warns of a comparison whose answer it can foresee. */
static inline rvmod_u128 rvmod_equal(rvmod_u128 a, rvmod_u128 b) { return a == b; }
static inline rvmod_u128 rvmod_less(rvmod_u128 a, rvmod_u128 b) { return a < b; }

static inline rvmod_u128 rvmod_signed_less(rvmod_u128 a, rvmod_u128 b)
{
    return (rvmod_i128)a < (rvmod_i128)b;
}

#endif
