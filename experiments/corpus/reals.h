/* What the floating-point programs share. */
#ifndef RVMOD_CORPUS_REALS_H
#define RVMOD_CORPUS_REALS_H

#include "corpus.h"

/* Evenly spread over [0, 1). */
static inline double random_real(void) { return (double)(random_word() >> 11) * 0x1p-53; }

static inline uint64_t bits_of(double real)
{
    const union {
        double real;
        uint64_t bits;
    } both = {real};
    return both.bits;
}

#endif
