/* A dot product whose terms pile up in three words, and are reduced once. Include the
 * pseudo-Mersenne words first. */
#include <stddef.h>

enum { LARGEST_BATCH = 4 };

typedef struct {
    uint64_t low, middle, high;
} triple;

/* Requires value < 2^128 - 2^64. */
static inline void accumulate(triple *sum, rvmod_wide value)
{
    RVMOD_ASSERT(rvmod_high_word(value) < UINT64_MAX);
    value += sum->low;
    sum->low = (uint64_t)value;
    sum->middle += rvmod_high_word(value);
    sum->high += sum->middle < rvmod_high_word(value);
}

static inline uint64_t reduce_triple(triple sum, uint64_t m)
{
    const uint64_t radix = word_offset(m) << (64 - RVMOD_WORD_BITS);
    const rvmod_wide folded = (rvmod_wide)sum.middle * radix + sum.low + sum.high * radix * radix;
    return word_settle((uint64_t)folded & WORD_MASK,
                       (uint64_t)(folded >> RVMOD_WORD_BITS) * word_offset(m), m);
}

/* How many products of 63-bit words fit in two words: those of merged groups have one more bit. */
static inline size_t batch_of(size_t group_size) { return group_size == 1 ? LARGEST_BATCH : 2; }

static inline uint64_t dot(uint64_t sum, const uint64_t *a, const uint64_t *b, size_t count,
                           uint64_t m)
{
    triple total = {sum, 0, 0};
    size_t i = 0;
    for (; RVMOD_WORD_BITS < 64 && i + batch_of(1) <= count; i += batch_of(1)) {
        rvmod_wide batch = 0;
        RVMOD_UNROLLED
        for (size_t k = 0; k < batch_of(1); k++)
            batch += (rvmod_wide)a[i + k] * b[i + k];
        accumulate(&total, batch);
    }
    for (; i < count; i++)
        accumulate(&total, (rvmod_wide)a[i] * b[i]);
    return reduce_triple(total, m);
}
