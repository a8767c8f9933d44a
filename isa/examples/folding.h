/* Word arithmetic by the stock multiplier and the two pseudo-Mersenne steps. */
#include <rvmod/intrinsics.h>
#include <rvmod/word.h>

#if RVMOD_WORD_BITS != 63
#error "pmfold and pmadd are described for 63-bit moduli"
#endif

static inline uint64_t word_channel(uint64_t m)
{
    setoffset(-m);
    return m;
}

static inline uint64_t word_mul_add(uint64_t a, uint64_t b, uint64_t sum, uint64_t m)
{
    (void)m;
    return pmadd(sum, pmfold(a * b, rvmod_mul_high(a, b)));
}

static inline uint64_t word_mul(uint64_t a, uint64_t b, uint64_t m)
{
    return word_mul_add(a, b, 0, m);
}

static inline uint64_t word_sub(uint64_t a, uint64_t b, uint64_t m) { return pmadd(a, 2 * m - b); }
