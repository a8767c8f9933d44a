/* Eight powers at once on AVX-512 IFMA: unsigned digits of 52 bits. */
#include "../vector/avx512.h"
#include "backend.h"

#if HAS_VECTOR_CODE

enum { WIDTH = 52, ROWS = 5 };

typedef integers digit;
typedef struct {
    integers mask;
} radix;

static unsigned width_for(size_t bits)
{
    (void)bits;
    return WIDTH;
}

TARGET static radix radix_of(unsigned width)
{
    return (radix){(integers){0} + ((UINT64_C(1) << width) - 1)};
}

TARGET static inline digit as_digit(integers word) { return word; }
TARGET static inline integers as_word(digit value) { return value; }

#define with_term with_product
#define loaded_once in_register

TARGET static inline exact_sum empty(const radix *base)
{
    (void)base;
    return (exact_sum){{0}, {0}};
}

TARGET static inline exact_sum doubled(exact_sum sum, const radix *base)
{
    (void)base;
    return (exact_sum){sum.high + sum.high, sum.low + sum.low};
}

/* The low half of q p0 only rounds the column up to a multiple of the radix. */
TARGET static inline digit cleared(exact_sum sum, digit *carry, digit p0, digit inverse,
                                   const radix *base)
{
    const integers low = sum.low + *carry, q = plus_low_half((integers){0}, low, inverse);
    *carry = plus_high_half(sum.high + ((low + base->mask) >> WIDTH), q, p0);
    return q;
}

TARGET static inline void settle(digit *z, const exact_sum *sums, size_t n, digit carry,
                                 const radix *base)
{
    integers passed = {0};
    for (size_t i = 0; i < n; i++) {
        const integers low = in_register(sums[i].low + carry) + passed;
        z[i] = low & base->mask;
        passed = low >> WIDTH;
        carry = sums[i].high;
    }
}

#include "power.h"

static size_t fewest(size_t words) { return words <= 8 ? 2 : words <= 16 ? 4 : 5; }

#endif

const rvmod_batch_backend rvmod_batch_avx512 = {
#if HAS_VECTOR_CODE
    .lanes = LANES,
    .fewest = fewest,
    .scratch_words = scratch_words,
    .powers = powers,
#endif
    .is_available = is_available};
