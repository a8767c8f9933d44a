/* RNS on AVX-512 IFMA: 52-bit moduli, with the low and high halves of products summed apart. */
#include <rvmod/ifma.h>

#include "backend.h"

static bool is_available(void) { return RVMOD_CPU_HAS_IFMA(); }

#if RVMOD_HAS_IFMA_CODE

#define TARGET RVMOD_IFMA
enum { LANES = 8, RADIX_BITS = 52, BLOCK = 8 };

typedef rvmod_lanes lanes;
typedef struct {
    lanes low, high;
} sum;

TARGET static inline sum with_product(sum total, lanes a, lanes b)
{
    return (sum){RVMOD_MADD_LOW(total.low, a, b), RVMOD_MADD_HIGH(total.high, a, b)};
}

TARGET static inline sum word_as_sum(lanes a) { return (sum){a, {0}}; }

TARGET static inline sum product(lanes a, lanes b) { return with_product((sum){{0}, {0}}, a, b); }

TARGET static inline lanes over_radix(sum value, lanes m, lanes inverse)
{
    const lanes zero = {0}, quotient = RVMOD_MADD_LOW(zero, value.low, inverse);
    return value.high + (value.low >> 52) - RVMOD_MADD_HIGH(zero, quotient, m);
}

TARGET static inline void put_digits(uint64_t *digits, size_t k, lanes value)
{
    ((lanes *)digits)[k] = value;
}

static inline void put_digit(uint64_t *digits, size_t i, uint64_t value) { digits[i] = value; }

static size_t table_words(size_t rows, size_t columns) { return rows * columns; }

/* A block of rows after another, each column by column. */
static void lay_out(uint64_t *table, const uint64_t *weights, size_t rows, size_t columns)
{
    const size_t most = (size_t)BLOCK * LANES;
    for (size_t first = 0; first < rows; first += most)
        for (size_t i = 0; i < columns; i++)
            for (size_t row = first; row < rows && row < first + most; row++)
                *table++ = weights[row * columns + i];
}

TARGET RVMOD_SPECIALISED void extend_block(sum *sums, const uint64_t *digits, size_t columns,
                                           const lanes *table, size_t height)
{
    sum totals[BLOCK];
    RVMOD_UNROLLED
    for (size_t k = 0; k < height; k++)
        totals[k] = sums[k];
    for (size_t i = 0; i < columns; i++) {
        const lanes digit = (lanes){0} + (int64_t)digits[i];
        RVMOD_UNROLLED
        for (size_t k = 0; k < height; k++)
            totals[k] = with_product(totals[k], digit, *table++);
    }
    RVMOD_UNROLLED
    for (size_t k = 0; k < height; k++)
        sums[k] = totals[k];
}

TARGET static void extend(sum *sums, const uint64_t *digits, const uint64_t *table, size_t vectors,
                          size_t columns)
{
    const lanes *rows = (const lanes *)table;
    for (; vectors >= BLOCK; vectors -= BLOCK, sums += BLOCK, rows += BLOCK * columns)
        extend_block(sums, digits, columns, rows, BLOCK);
    RVMOD_UNROLLED
    for (size_t height = 1; height < BLOCK; height++)
        if (height == vectors)
            extend_block(sums, digits, columns, rows, height);
}

#include "vector.h"

const rvmod_rns_backend rvmod_rns_avx512 = {RVMOD_IFMA_NAME, 52,      0,  LANES,
                                            is_available,    prepare, mul};

#else

const rvmod_rns_backend rvmod_rns_avx512 = {.name = RVMOD_IFMA_NAME, .is_available = is_available};

#endif
