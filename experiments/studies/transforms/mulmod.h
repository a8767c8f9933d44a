/* Arithmetic by the instruction mulmod, for any q. */
#ifndef MULMOD_H
#define MULMOD_H

#include <rvmod/intrinsics.h>

#include "modulus.h"

enum { PRODUCT_BOUND = 1, IS_SIGNED = 0, MOST_LAYERS = 4 };

typedef coefficient constant;

static inline constant constant_of(uint64_t w, struct modulus m)
{
    (void)m;
    return (constant)w;
}

static inline uint64_t product(uint64_t a, uint64_t b, struct modulus m)
{
    return mulmod(a, b, m.q);
}

static inline uint64_t times(uint64_t x, constant w, struct modulus m) { return product(x, w, m); }

/* Every product is fully reduced already. */
#define last_constant_of constant_of
#define last_times times

static inline uint64_t shrink(uint64_t x, constant one, struct modulus m)
{
    return product(x, one, m);
}

#define term product

static inline uint64_t sum_of_terms(uint64_t a, uint64_t b, struct modulus m)
{
    return LAZY ? a + b : addmod(a, b, m.q);
}

static inline uint64_t lost_factor(struct modulus m)
{
    (void)m;
    return 1;
}

#endif
