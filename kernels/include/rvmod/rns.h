/* Montgomery multiplication in a residue number system. docs/kernels.md gives the method.
 *
 * A value is 2n + 1 words: its residues in the first base, in the second base, and modulo 2^64
 * (which only Shenoy-Kumaresan's extension uses). M and M' are the products of the bases. */
#ifndef RVMOD_RNS_H
#define RVMOD_RNS_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    RVMOD_SZABO_TANAKA,
    RVMOD_KAWAMURA,
    RVMOD_SHENOY_KUMARESAN
} rvmod_rns_second_extension;

/* A weighted sum of one base's digits, taken in every channel of the other base.
 * The table's layout belongs to the back end that the library was compiled with. */
typedef struct {
    const uint64_t *moduli; /* of the target base */
    const uint64_t *table;
    const uint64_t *cofactors; /* group_size - 1 words a digit, to merge a group into one integer */
    size_t group_size, groups;
} rvmod_rns_extension;

typedef struct {
    size_t channels;
    rvmod_rns_second_extension method;
    rvmod_rns_extension to_second, to_first;
    const uint64_t *product_factors; /* -1 / (p M_i) in the first base, then 1 / M in the second */
    const uint64_t *digit_factors;   /* turn second-base residues into digits */
    const uint64_t *mixed_radix_table; /* Szabo-Tanaka: row j has j words */
    const uint64_t *overflow_factors;  /* -M' in the first base */
    const uint64_t *redundant_weights; /* modulo 2^64: p / m_i, then 1 / m'_j */
    uint64_t redundant_first_inverse, redundant_second_inverse; /* 1 / M and 1 / M' modulo 2^64 */
} rvmod_rns_system;

#define RVMOD_RNS_SCRATCH_WORDS(channels) (4 * (channels) + 32)

/* z = x * y / M mod p.
 * Requires x, y < (n + 1) p. Ensures z < (n + 1) p. z may alias x or y.
 * Except with the `%` back end, its running time depends only on n. */
void rvmod_rns_mul(uint64_t *z, const uint64_t *x, const uint64_t *y,
                   const rvmod_rns_system *system, uint64_t *scratch);

#endif
