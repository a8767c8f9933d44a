/* The product with one short polynomial M that is zero modulo p. Modulo X^n - lambda all three
 * multiplications are by Toeplitz matrices, and one of those takes three of half the size:
 *
 *   | T1 T0 | |v0|   | P + (T0 - T1) v1 |
 *   | T2 T1 | |v1| = | P + (T2 - T1) v0 |   with P = T1 (v0 + v1).
 *
 * A matrix is its diagonals, from the top right. The tables are -1 / M and M, already split, with
 * each row's own products after a block. Every level, and the pairing, adds a bit to the quotient's
 * sums, which is why phi is that much below 2^64. */

enum { BLOCK = N >> PMNS_LEVELS };

typedef struct __attribute__((may_alias)) {
    product_sum sums[N], multiple[N];
} workspace;

static inline size_t table_words(int level)
{
    static const size_t blocks[] = {1, 3, 9, 27, 81, 243};
    return blocks[level] * (4 * BLOCK - 1);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): sum_type is a type */
#define BLOCK_PRODUCT(name, sum_type, dot, is_split)                                               \
    static inline void name(sum_type *restrict out, const uint64_t *restrict diagonals,            \
                            const uint64_t *restrict v)                                            \
    {                                                                                              \
        const product_sum *own = (const product_sum *)(diagonals + (size_t)2 * BLOCK - 1);         \
        const sum_type excess = dot##_own(0, v, (is_split) ? BLOCK : 0);                           \
        RVMOD_UNROLLED                                                                             \
        for (int j = 0; j < BLOCK; j++)                                                            \
            out[j] = dot((is_split) ? 0 - excess - (sum_type)own[j] : 0, v,                        \
                         diagonals + BLOCK - 1 + j, -1, BLOCK, is_split);                          \
    }

#define SPLIT_PRODUCT(name, below, level, sum_type, is_split)                                      \
    static inline void name(sum_type *restrict out, const uint64_t *restrict t,                    \
                            const uint64_t *restrict v)                                            \
    {                                                                                              \
        enum { HALF = BLOCK << ((level)-1) };                                                      \
        uint64_t both[HALF], upper[2 * HALF], lower[2 * HALF];                                     \
        sum_type shared[HALF];                                                                     \
        for (int i = 0; i < HALF; i++)                                                             \
            both[i] = v[i] + v[HALF + i];                                                          \
        for (int i = 0; !(is_split) && i < 2 * HALF - 1; i++) {                                    \
            upper[i] = t[i] - t[HALF + i];                                                         \
            lower[i] = t[2 * HALF + i] - t[HALF + i];                                              \
        }                                                                                          \
        below(shared, (is_split) ? t : t + HALF, both);                                            \
        below(out, (is_split) ? t + table_words((level)-1) : upper, v + HALF);                     \
        below(out + HALF, (is_split) ? t + 2 * table_words((level)-1) : lower, v);                 \
        for (int i = 0; i < HALF; i++) {                                                           \
            out[i] += shared[i];                                                                   \
            out[HALF + i] += shared[i];                                                            \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define ALL_LEVELS(name, sum_type, dot, is_split)                                                  \
    BLOCK_PRODUCT(name##0, sum_type, dot, is_split)                                                \
    SPLIT_PRODUCT(name##1, name##0, 1, sum_type, is_split)                                         \
    SPLIT_PRODUCT(name##2, name##1, 2, sum_type, is_split)                                         \
    SPLIT_PRODUCT(name##3, name##2, 3, sum_type, is_split)                                         \
    SPLIT_PRODUCT(name##4, name##3, 4, sum_type, is_split)                                         \
    SPLIT_PRODUCT(name##5, name##4, 5, sum_type, is_split)

ALL_LEVELS(by_operand, product_sum, whole_dot, 0)
ALL_LEVELS(by_inverse, uint64_t, low_dot, 1)
ALL_LEVELS(by_zero, product_sum, whole_dot, 1)

#define JOINED(name, level) name##level
#define AT_LEVEL(name, level) JOINED(name, level)

/* As a function, this would change the simulated programs, whose cycles are recorded. */
#define DIVIDE(z, work, tables, lows, quotient)                                                    \
    do {                                                                                           \
        for (size_t j = 0; j < N; j++)                                                             \
            (lows)[j] = low_of((work)->sums[j]);                                                   \
        AT_LEVEL(by_inverse, PMNS_LEVELS)(quotient, tables, lows);                                 \
        for (size_t j = 0; j < N; j++)                                                             \
            (quotient)[j] = (uint64_t)centred((quotient)[j]);                                      \
        AT_LEVEL(by_zero, PMNS_LEVELS)                                                             \
        ((work)->multiple, (tables) + table_words(PMNS_LEVELS), quotient);                         \
        for (size_t j = 0; j < N; j++)                                                             \
            (z)[j] = (uint64_t)over_phi((work)->sums[j] + (work)->multiple[j]);                    \
    } while (0)

static void pmns_mul(uint64_t *z, const uint64_t *x, const uint64_t *y, const uint64_t *tables,
                     uint64_t *scratch)
{
    workspace *work = (workspace *)scratch;
    uint64_t diagonals[2 * N], lows[N], quotient[N];
    for (size_t k = 0; k < N; k++) {
        diagonals[k] = (uint64_t)PMNS_LAMBDA * y[k];
        diagonals[N + k] = y[k];
    }
    AT_LEVEL(by_operand, PMNS_LEVELS)(work->sums, diagonals + 1, x);
    DIVIDE(z, work, tables, lows, quotient);
}

#if __STDC_HOSTED__

#define ONE_BELOW1 by_operand0
#define ONE_BELOW2 by_operand1
#define ONE_BELOW3 by_operand2
#define ONE_BELOW4 by_operand3
#define ONE_BELOW5 by_operand4

/* With x = e + X o in Y = X^2, x^2 = (e + o)(e + Y o) - (1 + Y) e o + 2 X e o. That is two products
 * of half the size, where a split has three, and their factors are no larger than a split's. */
static void pmns_sqr(uint64_t *z, const uint64_t *x, const uint64_t *y, const uint64_t *tables,
                     uint64_t *scratch)
{
    (void)y;
    enum { HALF = N / 2 };
    const uint64_t lambda = (uint64_t)PMNS_LAMBDA;
    workspace *work = (workspace *)scratch;
    uint64_t odd[N], shifted[N], even[HALF], both[HALF];
    for (size_t k = 0; k < HALF; k++) {
        even[k] = x[2 * k];
        both[k] = x[2 * k] + x[2 * k + 1];
        odd[HALF + k] = x[2 * k + 1];
        shifted[HALF + k] = x[2 * k] + (k > 0 ? x[2 * k - 1] : lambda * x[N - 1]);
        odd[k] = lambda * odd[HALF + k];
        shifted[k] = lambda * shifted[HALF + k];
    }
    product_sum *cross = work->multiple, *mixed = cross + HALF;
    AT_LEVEL(ONE_BELOW, PMNS_LEVELS)(cross, odd + 1, even);
    AT_LEVEL(ONE_BELOW, PMNS_LEVELS)(mixed, shifted + 1, both);
    for (size_t k = 0; k < HALF; k++) {
        const product_sum before = k > 0 ? cross[k - 1] : cross[HALF - 1] * PMNS_LAMBDA;
        work->sums[2 * k] = mixed[k] - cross[k] - before;
        work->sums[2 * k + 1] = 2 * cross[k];
    }
    DIVIDE(z, work, tables, odd, shifted);
}

#else

static void pmns_sqr(uint64_t *z, const uint64_t *x, const uint64_t *y, const uint64_t *tables,
                     uint64_t *scratch)
{
    (void)y;
    pmns_mul(z, x, x, tables, scratch);
}

#endif
