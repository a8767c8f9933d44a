/* The product with a reduced basis G of the lattice of zeros: V = x y mod E, q = -V / G mod phi,
 * z = (V + q G) / phi. The tables are -1 / G and G, each with a row for a coefficient of its
 * result, and then each row's own products. */

/* Small systems are straight-line code. Large ones would not fit the instruction cache. */
#if PMNS_N <= 12 && PMNS_PHI_BITS <= 64
#define EACH_ROW _Pragma("GCC unroll 12")
#else
#define EACH_ROW _Pragma("GCC unroll 1")
#endif

/* Pairs do not pay in short rows. With phi = 2^64 or 2^128 the quotient has no spare bit. */
#define PAIRS_OPERANDS (PMNS_N >= 8 && PMNS_PHI_BITS <= 64)
#define PAIRS_QUOTIENT (PMNS_N >= 5 && PMNS_PHI_BITS < 64)
enum {
    PAIRS_LOWS = N >= 8 || COEFFICIENT_WORDS == 2,
    TABLE_WORDS = COEFFICIENT_WORDS * N * (2 * N + 3)
};

typedef struct __attribute__((may_alias)) {
    product_sum sums[N];
    low_part lows[N];
    low_part quotient[N];
} workspace;

RVMOD_SPECIALISED void keep(workspace *work, size_t j, product_sum sum)
{
    work->sums[j] = sum;
    work->lows[j] = low_of(sum);
}

/* Multiplying by y is a Toeplitz matrix, but for a term that a trinomial adds to the first row. */
RVMOD_SPECIALISED void multiply(workspace *work, size_t first, size_t last, const low_part *x,
                                const low_part *y)
{
    low_part diagonals[2 * N];
    EACH_ROW
    for (size_t k = 0; k < N; k++) {
        diagonals[k] = (low_part)PMNS_LAMBDA * y[k] + (k > 0 ? (low_part)PMNS_ALPHA * y[k - 1] : 0);
        diagonals[N + k] = y[k] + (k == 0 ? (low_part)PMNS_ALPHA * y[N - 1] : 0);
    }
#if PAIRS_OPERANDS
    /* A row's own products are those of the row two before, with one more and one fewer. */
    enum { PAIRED = N - N % 2 };
    const product_sum of_x = whole_dot_own(0, x, N);
    product_sum excess[2] = {0, 0};
    for (size_t j = first; j < first + 2 && j < N; j++)
        excess[j % 2] = whole_dot_own(of_x, diagonals + N + j + 1 - PAIRED, N);
#endif
    EACH_ROW
    for (size_t j = first; j < last; j++) {
        const low_part *row = diagonals + N + j;
        product_sum sum = NO_PRODUCTS;
#if PAIRS_OPERANDS
        if (j >= first + 2)
            excess[j % 2] = add_product(add_product(excess[j % 2], row[0], row[-1]), row[-PAIRED],
                                        0 - row[-PAIRED - 1]);
        sum -= excess[j % 2];
#endif
        sum = whole_dot(sum, x, row, -1, N, PAIRS_OPERANDS);
        if (PMNS_ALPHA != 0 && j == 0) {
            for (size_t i = 0; i < N; i++)
                sum = add_product(sum, x[i], (low_part)-PMNS_ALPHA * y[N - 1 - i]);
        }
        keep(work, j, sum);
    }
}

/* Each product of two different coefficients is made once, with one of them doubled. */
RVMOD_SPECIALISED product_sum add_square_term(product_sum sum, const coefficient *x,
                                              const coefficient *doubled, size_t degree,
                                              coefficient scale)
{
    EACH_TERM
    for (size_t i = degree < N ? 0 : degree - N + 1; 2 * i < degree; i++)
        sum = add_product(sum, doubled[i], x[degree - i]);
    if (degree % 2 == 0 && degree / 2 < N)
        sum = add_product(sum, scale * x[degree / 2], x[degree / 2]);
    return sum;
}

RVMOD_SPECIALISED void square(workspace *work, const coefficient *x)
{
    coefficient doubled[N], wrapped[N];
    for (size_t i = 0; i < N; i++) {
        doubled[i] = 2 * x[i];
        wrapped[i] = 2 * PMNS_LAMBDA * x[i];
    }
#if PMNS_N <= 48 && PMNS_PHI_BITS <= 64
    EACH_TERM
#endif
    for (size_t j = 0; j < N; j++) {
        const product_sum sum = add_square_term(NO_PRODUCTS, x, doubled, j, 1);
        keep(work, j, add_square_term(sum, x, wrapped, N + j, PMNS_LAMBDA));
    }
}

/* A trinomial takes each high term to two coefficients. */
RVMOD_SPECIALISED void square_by_trinomial(workspace *work, const coefficient *x)
{
    coefficient doubled[N];
    for (size_t i = 0; i < N; i++)
        doubled[i] = 2 * x[i];
    product_sum before = NO_PRODUCTS;
#if PMNS_N <= 48 && PMNS_PHI_BITS <= 64
    EACH_TERM
#endif
    for (size_t j = 0; j < N; j++) {
        const product_sum high = add_square_term(NO_PRODUCTS, x, doubled, N + j, 1);
        const product_sum sum = add_square_term(NO_PRODUCTS, x, doubled, j, 1);
        keep(work, j, add_multiple(add_multiple(sum, high, PMNS_LAMBDA), before, PMNS_ALPHA));
        before = high;
    }
}

RVMOD_SPECIALISED void find_quotient(workspace *work, size_t first, size_t last,
                                     const uint64_t *tables)
{
    const low_part *inverse = (const low_part *)tables, *own = inverse + (size_t)2 * N * N;
    const low_part excess = low_dot_own(0, work->lows, PAIRS_LOWS ? N : 0);
    EACH_ROW
    for (size_t j = first; j < last; j++) {
        const low_part start = 0 - excess - PAIRS_LOWS * own[j];
        work->quotient[j] = centred(low_dot(start, work->lows, inverse + j * N, 1, N, PAIRS_LOWS));
    }
}

RVMOD_SPECIALISED void divide(uint64_t *z, const workspace *work, size_t first, size_t last,
                              const uint64_t *tables)
{
    const low_part *basis = (const low_part *)tables + (size_t)N * N;
#if PAIRS_QUOTIENT
    const product_sum *own = (const product_sum *)(basis + (size_t)N * N + N);
    const product_sum excess = whole_dot_own(0, work->quotient, N);
#endif
    EACH_ROW
    for (size_t j = first; j < last; j++) {
        product_sum sum = work->sums[j];
#if PAIRS_QUOTIENT
        sum -= excess + own[j];
#endif
        ((low_part *)z)[j] =
            over_phi(whole_dot(sum, work->quotient, basis + j * N, 1, N, PAIRS_QUOTIENT));
    }
}

static void pmns_mul(uint64_t *z, const uint64_t *x, const uint64_t *y, const uint64_t *tables,
                     uint64_t *scratch)
{
    multiply((workspace *)scratch, 0, N, (const low_part *)x, (const low_part *)y);
    find_quotient((workspace *)scratch, 0, N, tables);
    divide(z, (workspace *)scratch, 0, N, tables);
}

static void pmns_sqr(uint64_t *z, const uint64_t *x, const uint64_t *y, const uint64_t *tables,
                     uint64_t *scratch)
{
    (void)y;
    if (PMNS_ALPHA != 0 && !__STDC_HOSTED__) {
        pmns_mul(z, x, x, tables, scratch);
        return;
    }
    if (PMNS_ALPHA != 0)
        square_by_trinomial((workspace *)scratch, (const coefficient *)x);
    else
        square((workspace *)scratch, (const coefficient *)x);
    find_quotient((workspace *)scratch, 0, N, tables);
    divide(z, (workspace *)scratch, 0, N, tables);
}

static void pmns_phase(int phase, size_t first, size_t last, uint64_t *z, const uint64_t *x,
                       const uint64_t *y, const uint64_t *tables, uint64_t *scratch)
{
    if (phase == 0)
        multiply((workspace *)scratch, first, last, (const low_part *)x, (const low_part *)y);
    else if (phase == 1)
        find_quotient((workspace *)scratch, first, last, tables);
    else
        divide(z, (workspace *)scratch, first, last, tables);
}
