/* RNS on AVX2: moduli of 27 to 29 bits, so that a whole dot product fits in a 64-bit lane. */
#include "backend.h"

#if defined(__x86_64__)

#include <immintrin.h>

#define TARGET __attribute__((target("avx2")))
enum { LANES = 4, RADIX_BITS = 32, BLOCK = 8 };

typedef int64_t lanes __attribute__((vector_size(32), aligned(8), may_alias));
typedef uint64_t sum __attribute__((vector_size(32), aligned(8), may_alias));
typedef uint32_t half_word __attribute__((may_alias));

TARGET static inline sum product(lanes a, lanes b)
{
    return (sum)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

TARGET static inline sum word_as_sum(lanes a) { return (sum)a; }

TARGET static inline lanes over_radix(sum value, lanes m, lanes inverse)
{
    return (lanes)((value >> 32) - (product((lanes)product((lanes)value, inverse), m) >> 32));
}

TARGET static inline void put_digits(uint64_t *digits, size_t k, lanes value)
{
    const __m256i packed =
        _mm256_permutevar8x32_epi32((__m256i)value, _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0));
    _mm_storeu_si128((__m128i *)digits + k, _mm256_castsi256_si128(packed));
}

/* The digit after it is zero, since digits are read in pairs. */
static inline void put_digit(uint64_t *digits, size_t i, uint64_t value)
{
    ((half_word *)digits)[i] = (uint32_t)value;
    ((half_word *)digits)[i + 1] = 0;
}

/* Winograd's trick takes two terms with one multiplication:
 *   d0 w0 + d1 w1 = (d0 + w1)(d1 + w0) - d0 d1 - w0 w1.
 * The table has, for each block of rows, their sums of w0 w1, and then the pairs, swapped. */
static size_t table_words(size_t rows, size_t columns) { return rows * (1 + (columns + 1) / 2); }

static void lay_out(uint64_t *table, const uint64_t *weights, size_t rows, size_t columns)
{
    const size_t most = (size_t)BLOCK * LANES;
    for (size_t first = 0; first < rows; first += most) {
        const size_t height = rows - first < most ? rows - first : most;
        uint64_t *own_products = table;
        table += height;
        for (size_t i = 0; i < columns; i += 2) {
            for (size_t row = 0; row < height; row++) {
                const uint64_t *pair = weights + (first + row) * columns + i;
                const uint64_t second = i + 1 < columns ? pair[1] : 0;
                own_products[row] += pair[0] * second;
                *table++ = pair[0] << 32 | second;
            }
        }
    }
}

TARGET RVMOD_SPECIALISED void extend_block(sum *sums, const uint64_t *pairs, size_t count,
                                           const sum *table, size_t height, uint64_t digit_products)
{
    sum totals[BLOCK];
    RVMOD_UNROLLED
    for (size_t k = 0; k < height; k++)
        totals[k] = sums[k] - *table++ - digit_products;
    for (size_t i = 0; i < count; i++) {
        const __m256i pair = _mm256_set1_epi64x((int64_t)pairs[i]);
        RVMOD_UNROLLED
        for (size_t k = 0; k < height; k++) {
            const __m256i both = _mm256_add_epi32(pair, (__m256i)*table++);
            totals[k] += (sum)_mm256_mul_epu32(both, _mm256_srli_epi64(both, 32));
        }
    }
    RVMOD_UNROLLED
    for (size_t k = 0; k < height; k++)
        sums[k] = totals[k];
}

TARGET static void extend(sum *sums, const uint64_t *pairs, const uint64_t *table, size_t vectors,
                          size_t columns)
{
    const size_t count = (columns + 1) / 2;
    uint64_t digit_products = 0;
    for (size_t i = 0; i < count; i++)
        digit_products += (pairs[i] >> 32) * (uint32_t)pairs[i];
    const sum *rows = (const sum *)table;
    for (; vectors >= BLOCK; vectors -= BLOCK, sums += BLOCK, rows += BLOCK * (count + 1))
        extend_block(sums, pairs, count, rows, BLOCK, digit_products);
    RVMOD_UNROLLED
    for (size_t height = 1; height < BLOCK; height++)
        if (height == vectors)
            extend_block(sums, pairs, count, rows, height, digit_products);
}

#include "vector.h"

static bool is_available(void) { return __builtin_cpu_supports("avx2"); }

const rvmod_rns_backend rvmod_rns_avx2 = {"avx2", 29, 64, LANES, is_available, prepare, mul};

#else

static bool is_available(void) { return false; }

const rvmod_rns_backend rvmod_rns_avx2 = {.name = "avx2", .is_available = is_available};

#endif
