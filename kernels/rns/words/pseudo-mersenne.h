/* Word arithmetic by folding: 2^w = c modulo m = 2^w - c. */
#include <rvmod/word.h>

#define WORD_MASK (UINT64_MAX >> (64 - RVMOD_WORD_BITS))

static inline uint64_t word_channel(uint64_t m) { return m; }

static inline uint64_t word_offset(uint64_t m) { return WORD_MASK + 1 - m; }

/* a + b - m, or a + b if that is below m. Requires a + b < 2 m. */
static inline uint64_t word_settle(uint64_t a, uint64_t b, uint64_t m)
{
    RVMOD_ASSERT((rvmod_wide)a + b < 2 * (rvmod_wide)m);
#if RVMOD_WORD_BITS < 64
    const uint64_t excess = a + b - m;
    return excess + (m & (uint64_t)((int64_t)excess >> 63));
#else
    const rvmod_wide excess = (rvmod_wide)a + b - m;
    return (uint64_t)excess + (m & rvmod_high_word(excess));
#endif
}

/* Takes any double word. The first fold splits at bit 64, which needs no shifts. */
static inline uint64_t word_reduce(rvmod_wide value, uint64_t m)
{
    const uint64_t c = word_offset(m);
    RVMOD_ASSERT(c < 1 << 16);
    const rvmod_wide folded =
        (rvmod_wide)rvmod_high_word(value) * (c << (64 - RVMOD_WORD_BITS)) + (uint64_t)value;
    return word_settle((uint64_t)folded & WORD_MASK, (uint64_t)(folded >> RVMOD_WORD_BITS) * c, m);
}

static inline uint64_t word_mul(uint64_t a, uint64_t b, uint64_t m)
{
    return word_reduce((rvmod_wide)a * b, m);
}

static inline uint64_t word_mul_add(uint64_t a, uint64_t b, uint64_t sum, uint64_t m)
{
    RVMOD_ASSERT(sum < m);
    return word_settle(sum, word_mul(a, b, m), m);
}

static inline uint64_t word_sub(uint64_t a, uint64_t b, uint64_t m)
{
    RVMOD_ASSERT(a < m && b <= WORD_MASK);
    return word_settle(a, m - word_settle(b, 0, m), m);
}

#define RVMOD_HAS_REDUCED_SUMS
#define word_sum(a, b, m, channel) word_settle(a, b, channel)
#define word_difference(a, b, m, channel) word_settle(a, (m) - (b), channel)
