/* Ordinary Montgomery multiplication on positional numbers.
 * A value is N digits of 60 bits, least significant first, where R = 2^(60 N) > 4 p. */
#ifndef RVMOD_MULTIWORD_H
#define RVMOD_MULTIWORD_H

#include <stddef.h>
#include <stdint.h>

enum { RVMOD_DIGIT_BITS = 60, RVMOD_INVERSE_DIGITS = 8 };

typedef struct {
    size_t digits;
    const uint64_t *modulus;
    const uint64_t *inverse; /* the low RVMOD_INVERSE_DIGITS digits of -1 / p */
} rvmod_multiword_system;

#define RVMOD_MULTIWORD_SCRATCH_WORDS(digits) (6 * (digits) + 64)

/* z = x * y / R mod p.
 * Requires x, y < 2 p. Ensures z < 2 p. z may alias x or y. Its running time depends only on N. */
void rvmod_multiword_mul(uint64_t *z, const uint64_t *x, const uint64_t *y,
                         const rvmod_multiword_system *system, uint64_t *scratch);

#endif
