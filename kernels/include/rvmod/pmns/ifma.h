/* The matrix form on AVX-512 IFMA, with phi = 2^52. The multiplier is unsigned, so both factors get
 * a bias of 2^51, whose effect is a few sums that are taken off afterwards.
 * Its tables follow the scalar ones: -1 / G, then G with the bias, each a row for an input. */
#include <rvmod/ifma.h>

#if RVMOD_HAS_IFMA_CODE

enum { VECTORS = VALUE_WORDS / 8, AT_ONCE = VECTORS < 6 ? VECTORS : 6 };

#define BIAS (INT64_C(1) << 51)

typedef struct {
    rvmod_lanes low[VECTORS], high[VECTORS];
} lane_sums;

/* Adds v times a biased matrix, whose row i begins at rows + i step, to some of the sums. */
RVMOD_IFMA RVMOD_SPECIALISED void add_block(lane_sums *sums, size_t first, size_t count,
                                            const int64_t *v, const int64_t *rows, ptrdiff_t step)
{
    const rvmod_lanes zero = {0};
    rvmod_lanes low[2][AT_ONCE], high[2][AT_ONCE], excess[AT_ONCE], v_sum = zero;
    RVMOD_UNROLLED
    for (size_t k = 0; k < count; k++)
        low[0][k] = low[1][k] = high[0][k] = high[1][k] = excess[k] = zero;
    /* Even and odd rows have sums of their own, to cover the multiplier's delay. */
    for (ptrdiff_t pair = 0; pair < N; pair += 2) {
        RVMOD_UNROLLED
        for (ptrdiff_t half = 0; half < 2; half++) {
            if (pair + half == N)
                break;
            const rvmod_lanes factor = zero + v[pair + half];
            v_sum += factor;
            RVMOD_UNROLLED
            for (size_t k = 0; k < count; k++) {
                const rvmod_lanes row =
                    ((const rvmod_lanes *)(rows + (pair + half) * step))[first + k];
                low[half][k] = RVMOD_MADD_LOW(low[half][k], factor + BIAS, row);
                high[half][k] = RVMOD_MADD_HIGH(high[half][k], factor + BIAS, row);
                excess[k] += row;
            }
        }
    }
    RVMOD_UNROLLED
    for (size_t k = 0; k < count; k++) {
        const rvmod_lanes biases = excess[k] + v_sum;
        sums->low[first + k] += low[0][k] + low[1][k] - ((biases & 1) << 51);
        sums->high[first + k] += high[0][k] + high[1][k] - (biases >> 1);
    }
}

RVMOD_IFMA RVMOD_SPECIALISED void add_matrix(lane_sums *sums, const int64_t *v, const int64_t *rows,
                                             ptrdiff_t step)
{
    for (size_t first = 0; first + AT_ONCE <= VECTORS; first += AT_ONCE)
        add_block(sums, first, AT_ONCE, v, rows, step);
    if (VECTORS % AT_ONCE != 0)
        add_block(sums, VECTORS - VECTORS % AT_ONCE, VECTORS % AT_ONCE, v, rows, step);
}

RVMOD_IFMA RVMOD_SPECIALISED void ifma_quotient(rvmod_lanes *quotient, const int64_t *lows,
                                                const rvmod_lanes *inverse)
{
    enum { CHAINS = 4 };
    const rvmod_lanes zero = {0};
    for (size_t k = 0; k < VECTORS; k++) {
        rvmod_lanes chains[CHAINS] = {zero, zero, zero, zero};
        EACH_TERM
        for (size_t i = 0; i < N; i++)
            chains[i % CHAINS] =
                RVMOD_MADD_LOW(chains[i % CHAINS], zero + lows[i], inverse[i * VECTORS + k]);
        const rvmod_lanes sum = chains[0] + chains[1] + chains[2] + chains[3];
        quotient[k] = ((sum + BIAS) & (2 * BIAS - 1)) - BIAS;
    }
}

RVMOD_IFMA static void pmns_ifma_mul(uint64_t *z, const uint64_t *x, const uint64_t *y,
                                     const uint64_t *tables, uint64_t *scratch)
{
    (void)scratch;
    _Static_assert(PMNS_ALPHA == 0, "phi = 2^52 takes a binomial");
    const rvmod_lanes *inverse = (const rvmod_lanes *)(tables + ((size_t)TABLE_WORDS + 7) / 8 * 8);
    const rvmod_lanes *factor = (const rvmod_lanes *)y, zero = {0};
    _Alignas(64) int64_t diagonals[N + VALUE_WORDS], quotient[VALUE_WORDS];
    _Alignas(64) lane_sums sums;
    for (size_t k = 0; k < VECTORS; k++)
        ((rvmod_lanes *)diagonals)[k] = factor[k] * PMNS_LAMBDA + BIAS;
    for (size_t k = 0; k < VECTORS; k++) {
        ((rvmod_lanes *)(diagonals + N))[k] = factor[k] + BIAS;
        sums.low[k] = sums.high[k] = zero;
    }
    add_matrix(&sums, (const int64_t *)x, diagonals + N, -1);
    ifma_quotient((rvmod_lanes *)quotient, (const int64_t *)sums.low, inverse);
    add_matrix(&sums, quotient, (const int64_t *)(inverse + (size_t)N * VECTORS), VALUE_WORDS);
    const rvmod_lanes places = {0, 1, 2, 3, 4, 5, 6, 7};
    for (size_t k = 0; k < VECTORS; k++)
        ((rvmod_lanes *)z)[k] =
            (sums.high[k] + (sums.low[k] >> 52)) & (places + (int64_t)(8 * k) < N);
}

#endif
