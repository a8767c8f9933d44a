/* Stock arithmetic for q just below 2^60: Shoup's product by a constant, left unreduced as Harvey
 * leaves it, and Montgomery's product of two variables.
 *
 * Values are signed, so a difference needs no bias and a butterfly is six instructions. A product
 * lies between -q/4 and 5q/4, and so eight of them still span less than a register. */
#ifndef SHOUP_H
#define SHOUP_H

#include "modulus.h"

enum { PRODUCT_BOUND = 2, IS_SIGNED = 1, MOST_LAYERS = 3 };

typedef struct {
    uint64_t value, quotient;
} constant;

static inline uint64_t signed_high(uint64_t a, uint64_t b)
{
    return (uint64_t)(__extension__(__int128)(int64_t) a * (int64_t)b >> 64);
}

/* The value is the one nearest 0, and the quotient is rounded. */
static inline constant constant_of(uint64_t w, struct modulus m)
{
    const uint64_t quotient = quotient_of(w, m) + (montgomery(w, m.r2, m) > m.q / 2);
    return (constant){quotient >> 63 ? w - m.q : w, quotient};
}

static inline uint64_t times(uint64_t x, constant w, struct modulus m)
{
    return x * w.value - signed_high(x, w.quotient) * m.q;
}

static inline constant last_constant_of(uint64_t w, struct modulus m)
{
    return (constant){w, quotient_of(w, m)};
}

/* Requires -6q <= x < 10q. Without signs, one subtraction finishes the product. */
static inline uint64_t last_times(uint64_t x, constant w, struct modulus m)
{
    x += 6 * m.q;
    const uint64_t less = x * w.value - high(x, w.quotient) * m.q - m.q;
    return less + (m.q & -(less >> 63));
}

/* Requires -4q <= x < 12q. The top four bits are the quotient, or one less. */
static inline uint64_t shrink(uint64_t x, constant one, struct modulus m)
{
    (void)one;
    x += 4 * m.q;
    return x - (x >> 60) * m.q;
}

/* Requires |a|, |b| < 5q. */
static inline uint64_t product(uint64_t a, uint64_t b, struct modulus m)
{
    return shrink(signed_high(a, b) - signed_high(a * b * m.inverse, m.q), (constant){0}, m);
}

static inline uint64_t lost_factor(struct modulus m) { return m.r; }

#endif
