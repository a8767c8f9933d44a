/* A PMNS on AVX2. */
#include "../vector/avx2.h"
#include "backend.h"

#if HAS_VECTOR_CODE

#include "layout.h"

enum { double_BLOCK = 6, double_CHAINS = 4, wrapping_BLOCK = 5 };
enum { rounded_BLOCK = 10, SMALL = 7, SHORTEST_BLOCK = 16 };

/* V is summed exactly, so its low bits are those of the two parts' significands. */
typedef real double_word;
typedef reals double_vector;
typedef exact_sum double_sum;

#define as_factors as_reals
#define double_spread spread
#define double_with_product with_product

TARGET static inline reals scaled(reals value, int64_t lambda) { return value * (double)lambda; }

TARGET static inline exact_sum double_start(const layout *system)
{
    return (exact_sum){spread(system->anchor), {0}};
}

TARGET static inline exact_sum double_doubled(exact_sum sum, const layout *system)
{
    return (exact_sum){fused(sum.high, spread(2), spread(-system->anchor)), sum.low + sum.low};
}

TARGET static inline double_result double_total(exact_sum sum, const layout *system)
{
    return (double_result){((integers)sum.high << system->unit_bits) + as_integers(sum.low),
                           sum.high - system->anchor + sum.low};
}

/* Modulo 2^64, as the products of the low halves, and the two cross products modulo 2^32. */
typedef struct {
    integers low, cross;
} wrapping_sum;

TARGET static inline wrapping_sum wrapping_with_product(wrapping_sum sum, integers a, integers b)
{
    integers swapped;
    __asm__ volatile(
        "vpshufd $0xb1, %[a], %[swapped]\n\t"
        "vpmuludq %[a], %[b], %[a]\n\t"
        "vpmulld %[swapped], %[b], %[swapped]\n\t"
        "vpaddq %[a], %[low], %[low]\n\t"
        "vpaddd %[swapped], %[cross], %[cross]"
        : [low] "+x"(sum.low), [cross] "+x"(sum.cross), [swapped] "=&x"(swapped), [a] "+&x"(a)
        : [b] "x"(b));
    return sum;
}

/* As in block.h, but two rows at a time, by Winograd's trick:
 *   v0 w0 + v1 w1 = (v0 + w1)(v1 + w0) - v0 v1 - w0 w1.
 * The scalar unit sums v0 v1. The sums of w0 w1 are constant, and stay in the result. */
TARGET RVMOD_SPECIALISED void wrapping_block(integers *out, const uint64_t *v, const uint64_t *rows,
                                             ptrdiff_t down, ptrdiff_t across, size_t n,
                                             size_t height, const layout *system)
{
    (void)system;
#define ROW(i) (*(const integers *)(rows + (i)*down + k * across))
    wrapping_sum sums[wrapping_BLOCK] = {0};
    uint64_t own = 0;
    RVMOD_ROLLED
    for (const uint64_t *end = v + n - n % 2; v != end; v += 2, rows += 2 * down) {
        __asm__("" : "+r"(rows));
        const integers first = wrapping_spread(v[0]), second = wrapping_spread(v[1]);
        own += ((const volatile uint64_t *)v)[0] * ((const volatile uint64_t *)v)[1];
        RVMOD_UNROLLED
        for (size_t k = 0; k < height; k++)
            sums[k] = wrapping_with_product(sums[k], first + ROW(1), second + ROW(0));
    }
    RVMOD_UNROLLED
    for (size_t k = 0; k < height; k++) {
        if (n % 2 == 1)
            sums[k] = wrapping_with_product(sums[k], wrapping_spread(v[0]), ROW(0));
        out[k] = sums[k].low - own + ((sums[k].cross + (sums[k].cross >> 32)) << 32);
    }
#undef ROW
}

TARGET static inline integers exchanged(integers value, size_t bits)
{
    const __m256i places =
        _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7) ^ _mm256_set1_epi32((int)bits * 2);
    return (integers)_mm256_permutevar8x32_epi32((__m256i)value, places);
}

TARGET static inline void interleave(integers *out, integers even, integers odd)
{
    const __m256i low = _mm256_unpacklo_epi64((__m256i)even, (__m256i)odd);
    const __m256i high = _mm256_unpackhi_epi64((__m256i)even, (__m256i)odd);
    out[0] = (integers)_mm256_permute2x128_si256(low, high, 0x20);
    out[1] = (integers)_mm256_permute2x128_si256(low, high, 0x31);
}

#include "product.h"

#endif

const rvmod_pmns_backend rvmod_pmns_avx2 = {
    .name = "avx2",
    .is_available = is_available,
#if HAS_VECTOR_CODE
    .batches = &rvmod_batch_avx2,
    .prepare = prepare,
#endif
};
