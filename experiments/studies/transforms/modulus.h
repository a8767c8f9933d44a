/* An odd modulus below 2^60, and the arithmetic that makes tables for it. R is 2^64. */
#ifndef MODULUS_H
#define MODULUS_H

#include "ring.h"

struct modulus {
    uint64_t q;
    uint64_t inverse; /* of q, modulo R */
    uint64_t r, r2;   /* R and R^2, modulo q */
};

static inline uint64_t high(uint64_t a, uint64_t b) { return (uint64_t)((u128)a * b >> 64); }

/* a * b / R mod q, below q. Requires a * b < q R. */
static inline uint64_t montgomery(uint64_t a, uint64_t b, struct modulus m)
{
    const uint64_t above = high(a, b), below = high(a * b * m.inverse, m.q);
    return above - below + (above < below ? m.q : 0);
}

/* a * b mod q. Requires a < q. */
static inline uint64_t exact_product(uint64_t a, uint64_t b, struct modulus m)
{
    return montgomery(montgomery(a, m.r2, m), b, m);
}

/* floor(w R / q), by an exact division. Requires w < q. */
static inline uint64_t quotient_of(uint64_t w, struct modulus m)
{
    return -montgomery(w, m.r2, m) * m.inverse;
}

static inline struct modulus modulus_of(uint64_t q)
{
    struct modulus m = {.q = q, .inverse = q, .r = -q % q};
    for (int step = 0; step < 5; step++) /* each doubles the bits that are right */
        m.inverse *= 2 - q * m.inverse;
    m.r2 = (uint64_t)((u128)m.r * m.r % q);
    return m;
}

#endif
