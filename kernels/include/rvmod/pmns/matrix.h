/* The product with a reduced basis G of the lattice of zeros: V = x y mod E, q = -V / G mod phi,
 * z = (V + q G) / phi. The tables are -1 / G and G, each with a row for a coefficient of its
 * result. */

/* Small systems are straight-line code. Large ones would not fit the instruction cache. */
#if PMNS_N <= 12 && PMNS_PHI_BITS <= 64
#define EACH_ROW _Pragma("GCC unroll 12")
#else
#define EACH_ROW _Pragma("GCC unroll 1")
#endif
#if PMNS_PHI_BITS <= 64
#define EACH_TERM _Pragma("GCC unroll 80")
#else
#define EACH_TERM _Pragma("GCC unroll 2")
#endif

typedef struct __attribute__((may_alias)) {
    product_sum sums[N];
    low_part lows[N];
    coefficient quotient[N];
} workspace;

RVMOD_SPECIALISED product_sum add_row(product_sum sum, const coefficient *a, const coefficient *b,
                                      ptrdiff_t step)
{
    EACH_TERM
    for (ptrdiff_t i = 0; i < N; i++)
        sum = add_product(sum, a[i], b[i * step]);
    return sum;
}

RVMOD_SPECIALISED void keep(workspace *work, size_t j, product_sum sum)
{
    work->sums[j] = sum;
    work->lows[j] = low_of(sum);
}

/* Multiplying by y is a Toeplitz matrix, but for a term that a trinomial adds to the first row. */
RVMOD_SPECIALISED void multiply(workspace *work, size_t first, size_t last, const coefficient *x,
                                const coefficient *y)
{
    coefficient diagonals[2 * N];
    for (size_t k = 0; k < N; k++) {
        diagonals[k] = PMNS_LAMBDA * y[k] + (k > 0 ? PMNS_ALPHA * y[k - 1] : 0);
        diagonals[N + k] = y[k] + (k == 0 ? PMNS_ALPHA * y[N - 1] : 0);
    }
    EACH_ROW
    for (size_t j = first; j < last; j++) {
        product_sum sum = NO_PRODUCTS;
        if (PMNS_ALPHA != 0 && j == 0) {
            EACH_TERM
            for (size_t i = 0; i < N; i++)
                sum = add_product(sum, x[i], i == 0 ? y[0] : PMNS_LAMBDA * y[N - i]);
        } else {
            sum = add_row(sum, x, diagonals + N + j, -1);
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

RVMOD_SPECIALISED void find_quotient(workspace *work, size_t first, size_t last,
                                     const uint64_t *tables)
{
    const low_part *inverse = (const low_part *)tables;
    EACH_ROW
    for (size_t j = first; j < last; j++) {
        low_part sum = 0;
        EACH_TERM
        for (size_t i = 0; i < N; i++)
            sum += work->lows[i] * inverse[j * N + i];
        work->quotient[j] = centred(sum);
    }
}

RVMOD_SPECIALISED void divide(uint64_t *z, const workspace *work, size_t first, size_t last,
                              const uint64_t *tables)
{
    const coefficient *basis = (const coefficient *)tables + (size_t)N * N;
    EACH_ROW
    for (size_t j = first; j < last; j++)
        ((coefficient *)z)[j] = over_phi(add_row(work->sums[j], work->quotient, basis + j * N, 1));
}

static void pmns_mul(uint64_t *z, const uint64_t *x, const uint64_t *y, const uint64_t *tables,
                     uint64_t *scratch)
{
    multiply((workspace *)scratch, 0, N, (const coefficient *)x, (const coefficient *)y);
    find_quotient((workspace *)scratch, 0, N, tables);
    divide(z, (workspace *)scratch, 0, N, tables);
}

/* A trinomial would need the high terms twice, which leaves nothing to gain. */
static void pmns_sqr(uint64_t *z, const uint64_t *x, const uint64_t *y, const uint64_t *tables,
                     uint64_t *scratch)
{
    (void)y;
    if (PMNS_ALPHA != 0) {
        pmns_mul(z, x, x, tables, scratch);
        return;
    }
    square((workspace *)scratch, (const coefficient *)x);
    find_quotient((workspace *)scratch, 0, N, tables);
    divide(z, (workspace *)scratch, 0, N, tables);
}

static void pmns_phase(int phase, size_t first, size_t last, uint64_t *z, const uint64_t *x,
                       const uint64_t *y, const uint64_t *tables, uint64_t *scratch)
{
    for (size_t j = first; phase > 0 && j < last; j++) {
        if (phase == 1)
            find_quotient((workspace *)scratch, j, j + 1, tables);
        else
            divide(z, (workspace *)scratch, j, j + 1, tables);
    }
    if (phase == 0)
        multiply((workspace *)scratch, first, last, (const coefficient *)x, (const coefficient *)y);
}
