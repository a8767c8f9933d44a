/* Four powers at once on AVX2: signed digits of 43 to 49 bits, in doubles.
 *
 * A digit is at most 2^(width - 1) + 2^10 in size, and a column has at most 2 n products, summed
 * exactly in units of the radix. With its carry, its low part is then below 3 n 2^(width - 1),
 * which must be below 2^52 for the quotient's product to be exact. */
#include "../vector/avx2.h"
#include "backend.h"

#if HAS_VECTOR_CODE

enum { ROWS = 4 };

typedef reals digit;
typedef struct {
    reals anchor, value, reciprocal;
} radix;

static unsigned width_for(size_t bits)
{
    unsigned width = 49;
    while (3 * ((bits + 1) / width + 1) >= (size_t)1 << (53 - width))
        width--;
    return width;
}

TARGET static radix radix_of(unsigned width)
{
    const double value = (double)(INT64_C(1) << width);
    return (radix){spread(anchor_for(value)), spread(value), spread(1 / value)};
}

TARGET static inline digit as_digit(integers word) { return as_reals(word); }
TARGET static inline integers as_word(digit value) { return as_integers(value); }
TARGET static inline digit loaded_once(digit value) { return value; }
TARGET static inline exact_sum empty(const radix *base) { return (exact_sum){base->anchor, {0}}; }

/* No operand is tied to a result, or GCC would add a copy. */
TARGET static inline exact_sum with_term(exact_sum sum, digit a, digit b)
{
    reals high, rest;
    __asm__("vmovapd %[old], %[high]\n\t"
            "vfmadd231pd %[a], %[b], %[high]\n\t"
            "vsubpd %[high], %[old], %[rest]\n\t"
            "vfmadd231pd %[a], %[b], %[rest]"
            : [high] "=&x"(high), [rest] "=&x"(rest)
            : [old] "x"(sum.high), [a] "x"(a), [b] "x"(b));
    return (exact_sum){high, sum.low + rest};
}

TARGET static inline exact_sum doubled(exact_sum sum, const radix *base)
{
    return (exact_sum){fused(sum.high, spread(2), -base->anchor), sum.low + sum.low};
}

TARGET static inline reals high_part(exact_sum sum, const radix *base)
{
    return fused(sum.high, base->reciprocal, spread(-WHOLE));
}

TARGET static inline digit cleared(exact_sum sum, digit *carry, digit p0, digit inverse,
                                   const radix *base)
{
    const reals low = sum.low + *carry;
    const reals q = fused(low, inverse, base->anchor - fused(low, inverse, base->anchor));
    *carry = fused(q, p0 * base->reciprocal, low * base->reciprocal) + high_part(sum, base);
    return q;
}

/* What a digit passes on is too small to be passed on again, so no carry runs along the number. */
TARGET static inline void settle(digit *z, const exact_sum *sums, size_t n, digit carry,
                                 const radix *base)
{
    reals passed = {0};
    for (size_t i = 0; i + 1 < n; i++) {
        const reals low = sums[i].low + carry;
        const reals excess = fused(low, base->reciprocal, spread(WHOLE)) - WHOLE;
        z[i] = fused(-excess, base->value, low) + passed;
        passed = excess;
        carry = high_part(sums[i], base);
    }
    z[n - 1] = sums[n - 1].low + carry + passed;
}

#include "power.h"

static size_t fewest(size_t words) { return words <= 8 ? 2 : words <= 16 ? 3 : 4; }

#endif

const rvmod_batch_backend rvmod_batch_avx2 = {
#if HAS_VECTOR_CODE
    .lanes = LANES,
    .fewest = fewest,
    .scratch_words = scratch_words,
    .powers = powers,
#endif
    .is_available = is_available};
