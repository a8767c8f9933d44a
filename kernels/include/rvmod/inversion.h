/* Modular inverses by binary methods. The running time depends on the input, but for divsteps. */
#ifndef RVMOD_INVERSION_H
#define RVMOD_INVERSION_H

#include <stdbool.h>

#include <rvmod/multiword.h>

/* One base whose moduli are 1 modulo 4. hat(X) is the digits of X + 4 p. Each array has a word for
 * each channel, or several such rows. */
typedef struct {
    size_t channels;
    const uint64_t *moduli;
    const uint64_t *digit_factors, *cofactors; /* 1 / M_i and M_i */
    const uint64_t *p;
    const uint64_t *constants; /* hat of 0, 1, -1 and p */
    /* A half, a quarter, and a quarter of a sum and of a difference, each for the four residues of
     * the factor: 16 rows. A channel has its modulus, the scale, and two offsets that make it
     * exact. */
    const uint64_t *steps;
} rvmod_plus_minus_system;

#define RVMOD_INVERSION_SCRATCH_WORDS(size) (4 * (size))

/* z = 1 / a mod p, on residues in that base. False if a and p share a factor.
 * Requires a < p. Ensures 0 < z < 2 p. */
bool rvmod_plus_minus_invert(uint64_t *z, const uint64_t *a, const rvmod_plus_minus_system *system,
                             uint64_t *scratch);

/* The same on positional digits. */
bool rvmod_binary_invert(uint64_t *z, const uint64_t *a, const rvmod_multiword_system *system,
                         uint64_t *scratch);

/* The same again. Its running time depends only on the length of p. */
bool rvmod_divsteps_invert(uint64_t *z, const uint64_t *a, const rvmod_multiword_system *system,
                           uint64_t *scratch);

#endif
