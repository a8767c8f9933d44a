/* What a word back end supplies to the RNS kernel. docs/kernels.md shows how to write one.
 *
 * Each modulus is m = 2^w - c with c < 2^16. Operands are below 2^w and may exceed m, because a
 * digit of one channel enters another. Results are below m. */
#ifndef RVMOD_WORD_H
#define RVMOD_WORD_H

#include <rvmod/wide.h>

#ifndef RVMOD_WORD_BITS
#define RVMOD_WORD_BITS 63
#endif

/* Kawamura's estimate keeps this many bits of each digit: enough for 256 channels. */
enum { RVMOD_ESTIMATE_BITS = 9 };

/* Only a counting back end defines it. */
#ifndef RVMOD_COUNT
#define RVMOD_COUNT(what, number) ((void)0)
#endif

/* Prepares for arithmetic modulo m. Its result is the `channel` of the other operations, and is
 * valid until the next call. */
static inline uint64_t word_channel(uint64_t m);

static inline uint64_t word_mul(uint64_t a, uint64_t b, uint64_t channel);

/* a * b + sum. Requires sum < m. */
static inline uint64_t word_mul_add(uint64_t a, uint64_t b, uint64_t sum, uint64_t channel);

/* Requires a < m. */
static inline uint64_t word_sub(uint64_t a, uint64_t b, uint64_t channel);

#endif
