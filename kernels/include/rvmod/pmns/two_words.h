/* Coefficients of two words, in two's complement, with phi = 2^128. */
#include <rvmod/wide.h>

__extension__ typedef __int128 coefficient __attribute__((aligned(8), may_alias));
typedef rvmod_wide low_part __attribute__((aligned(8), may_alias));

/* Modulo 2^256, as low + 2^64 middle + 2^128 high. Carries wait until the end. */
typedef struct __attribute__((may_alias)) {
    low_part low, middle, high;
} product_sum;

#define NO_PRODUCTS ((product_sum){0, 0, 0})

static inline product_sum add_product(product_sum sum, coefficient a, coefficient b)
{
    const uint64_t a0 = (uint64_t)a, b0 = (uint64_t)b;
    const int64_t a1 = (int64_t)(a >> 64), b1 = (int64_t)(b >> 64);
    const rvmod_wide lowest = (rvmod_wide)a0 * b0;
    const coefficient left = (coefficient)a1 * b0, right = (coefficient)b1 * a0;
    sum.low += (uint64_t)lowest;
    sum.middle += (rvmod_wide)rvmod_high_word(lowest) + (uint64_t)left + (uint64_t)right;
    sum.high += (rvmod_wide)((coefficient)a1 * b1 + (left >> 64) + (right >> 64));
    return sum;
}

static inline product_sum add_multiple(product_sum sum, product_sum other, int64_t factor)
{
    const rvmod_wide middle = other.middle + (other.low >> 64);
    const coefficient first = (coefficient)factor * (uint64_t)other.low;
    const coefficient second = (coefficient)factor * (uint64_t)middle + (first >> 64);
    sum.low += (uint64_t)first;
    sum.middle += (uint64_t)second;
    sum.high += (other.high + (middle >> 64)) * (rvmod_wide)factor + (rvmod_wide)(second >> 64);
    return sum;
}

static inline low_part low_of(product_sum sum) { return sum.low + (sum.middle << 64); }

static inline coefficient over_phi(product_sum sum)
{
    return (coefficient)(sum.high + ((sum.middle + (sum.low >> 64)) >> 64));
}

static inline coefficient centred(low_part residue) { return (coefficient)residue; }
