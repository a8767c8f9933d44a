/* Times other inner loops for AVX2's base extension beside the library's, and prints a CSV.
 * Each has the instructions that its method needs, on a block of 4 vectors and 24 pairs of digits.
 * They are timings only: no sum is reduced or used. */
#define _POSIX_C_SOURCE 199309L /* NOLINT(bugprone-reserved-identifier) */
#include <stdio.h>
#include <time.h>

#include "../vector/avx2.h"

#if HAS_VECTOR_CODE

enum { BLOCK = 4, PAIRS = 24, SCALAR_ROWS = 2, CALLS = 200, ROUNDS = 3000 };
typedef enum { SHIPPED, WIDE, HIERARCHICAL, WITH_SCALARS, METHODS } method;

static _Alignas(64) reals table[2 * BLOCK * PAIRS];
static double digits[2 * PAIRS];
static uint64_t words[2 * (1 + SCALAR_ROWS) * PAIRS];

TARGET RVMOD_SPECIALISED exact_sum with_pair(method how, exact_sum sum, reals first, reals second,
                                             const reals *entry, reals one)
{
    /* The merged digits are high 2^b + low, which is high c + low modulo 2^b - c. */
    if (how == HIERARCHICAL)
        return with_product(sum, fused(first, entry[0], second), entry[1]);
    reals a = first + entry[0], b = second + entry[1];
    if (how != WIDE) {
        sum.low = fused(left_out(&sum.high, a, b), one, sum.low);
        return sum;
    }
    const reals high = fused(a, b, spread(anchor_for(0x1p52)));
    const reals low = fused(a, b, spread(anchor_for(0x1p52) + 0x1p53) - high);
    return (exact_sum){(reals)((integers)sum.high + (integers)high),
                       (reals)((integers)sum.low + (integers)low)};
}

TARGET RVMOD_SPECIALISED void block(method how)
{
    exact_sum sums[BLOCK] = {0};
    rvmod_wide scalars[SCALAR_ROWS] = {0};
    reals one = spread(1);
    __asm__ volatile("" : "+x"(one) : "r"(table), "r"(digits), "r"(words) : "memory");
    RVMOD_ROLLED
    for (size_t i = 0; i < PAIRS; i++) {
        const reals first = spread(digits[2 * i]), second = spread(digits[2 * i + 1]);
        RVMOD_UNROLLED
        for (size_t k = 0; k < BLOCK; k++)
            sums[k] = with_pair(how, sums[k], first, second, table + 2 * (BLOCK * i + k), one);
        const uint64_t *pair = words + i * 2 * (1 + SCALAR_ROWS);
        RVMOD_UNROLLED
        for (size_t row = 1; how == WITH_SCALARS && row <= SCALAR_ROWS; row++)
            scalars[row - 1] +=
                (rvmod_wide)(pair[0] + pair[2 * row]) * (pair[1] + pair[2 * row + 1]);
    }
    RVMOD_UNROLLED
    for (size_t k = 0; k < BLOCK; k++)
        __asm__ volatile("" : : "x"(sums[k].high), "x"(sums[k].low));
    __asm__ volatile("" : : "r"(scalars[0]), "r"(scalars[1]));
}

TARGET static void shipped(void) { block(SHIPPED); }
TARGET static void wide(void) { block(WIDE); }
TARGET static void hierarchical(void) { block(HIERARCHICAL); }
TARGET static void with_scalars(void) { block(WITH_SCALARS); }

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

int main(void)
{
    static const struct {
        const char *name;
        void (*run)(void);
        int rows, bits;
    } trials[METHODS] = {{"as shipped", shipped, BLOCK * LANES, 47},
                         {"50-bit channels", wide, BLOCK * LANES, 50},
                         {"hierarchical", hierarchical, BLOCK * LANES, 43},
                         {"scalar units too", with_scalars, BLOCK * LANES + SCALAR_ROWS, 47}};
    if (!is_available())
        return puts("This CPU lacks AVX2."), 1;
    double best[METHODS] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        for (int at = 0; at < METHODS; at++) {
            const double started = now();
            for (int call = 0; call < CALLS; call++)
                trials[at].run();
            const double took = now() - started;
            best[at] = round == 0 || took < best[at] ? took : best[at];
        }
    }
    puts("loop,channel_bits,ps_a_term");
    for (int at = 0; at < METHODS; at++)
        printf("%s,%d,%.1f\n", trials[at].name, trials[at].bits,
               1000 * best[at] / (CALLS * 2 * PAIRS * trials[at].rows));
    return 0;
}

#else

int main(void) { return !is_available(); }

#endif
