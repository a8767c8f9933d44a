/* Word arithmetic by the Xmodarith instructions. */
#include <rvmod/intrinsics.h>
#include <rvmod/word.h>

static inline uint64_t word_channel(uint64_t m) { return m; }

static inline uint64_t word_mul(uint64_t a, uint64_t b, uint64_t m) { return mulmod(a, b, m); }

static inline uint64_t word_mul_add(uint64_t a, uint64_t b, uint64_t sum, uint64_t m)
{
    RVMOD_ASSERT(sum < m);
    return addmod(sum, mulmod(a, b, m), m);
}

static inline uint64_t word_sub(uint64_t a, uint64_t b, uint64_t m) { return submod(a, b, m); }

#define RVMOD_HAS_REDUCED_SUMS
#define word_sum(a, b, m, channel) addmod(a, b, channel)
#define word_difference(a, b, m, channel) submod(a, b, channel)
