/* Stock arithmetic for q below 2^23, in Plantard's way. A whole product fits one register, so a
 * product by a constant is two multiplications and nothing else, and is fully reduced. */
#ifndef PLANTARD_H
#define PLANTARD_H

#include "modulus.h"

enum { PRODUCT_BOUND = 1, IS_SIGNED = 0, MOST_LAYERS = 4 };

typedef uint64_t constant; /* ceil(w R / q) */

static inline constant constant_of(uint64_t w, struct modulus m) { return quotient_of(w, m) + 1; }

/* Requires x < R / q. */
static inline uint64_t times(uint64_t x, constant w, struct modulus m) { return high(x * w, m.q); }

/* Every product is fully reduced already. */
#define last_constant_of constant_of
#define last_times times

static inline uint64_t shrink(uint64_t x, constant one, struct modulus m)
{
    return times(x, one, m);
}

static inline uint64_t product(uint64_t a, uint64_t b, struct modulus m)
{
    return high(a * b * m.inverse, m.q);
}

static inline uint64_t term(uint64_t a, uint64_t b, struct modulus m)
{
    (void)m;
    return a * b;
}

static inline uint64_t sum_of_terms(uint64_t a, uint64_t b, struct modulus m)
{
    return high((a + b) * m.inverse, m.q);
}

static inline uint64_t lost_factor(struct modulus m) { return m.q - m.r; }

#endif
