/* Word arithmetic by C's `%`: one division for each product. */
#include <rvmod/word.h>

static inline uint64_t word_channel(uint64_t m) { return m; }

static inline uint64_t word_mul(uint64_t a, uint64_t b, uint64_t m)
{
    return (uint64_t)((rvmod_wide)a * b % m);
}

static inline uint64_t word_mul_add(uint64_t a, uint64_t b, uint64_t sum, uint64_t m)
{
    return (uint64_t)(((rvmod_wide)a * b + sum) % m);
}

static inline uint64_t word_sub(uint64_t a, uint64_t b, uint64_t m)
{
    return (uint64_t)(((rvmod_wide)a + m - b % m) % m);
}
