/* The shortest products, unrolled for each n. Their time is mostly delays, and a load that spans
 * two recent stores waits until those retire, so here shuffles make the diagonals. The sums and
 * their bounds are those of product.h. */

enum { TINY_VECTORS = TINY / LANES, TINY_EXTENDED = 2 * TINY_VECTORS + 2 };

/* The vector that begins at that coefficient of an extended polynomial. */
TARGET RVMOD_SPECIALISED double_vector window(const double_vector *extended, ptrdiff_t coefficient)
{
    const size_t word = (size_t)(coefficient + TINY);
    const double_vector *at = extended + word / LANES;
    return (double_vector)joined((integers)at[0], (integers)at[1], word % LANES);
}

/* As `extend`, into zeros. Coefficient 0 is word TINY. */
TARGET RVMOD_SPECIALISED void tiny_extend(double_vector *extended, const uint64_t *y, size_t n,
                                          const layout *system)
{
    double_vector wrapped[TINY_VECTORS];
    RVMOD_UNROLLED
    for (size_t k = 0; k < vectors_for(n); k++)
        extended[TINY_VECTORS + k] = as_factors(((const integers *)y)[k]);
    RVMOD_UNROLLED
    for (size_t k = 0; k < vectors_for(n); k++)
        wrapped[k] = window(extended, (ptrdiff_t)n - (ptrdiff_t)(k + 1) * LANES);
    RVMOD_UNROLLED
    for (size_t k = 0; k < vectors_for(n); k++)
        extended[TINY_VECTORS - k - 1] = scaled(wrapped[k], system->lambda);
}

TARGET RVMOD_SPECIALISED void tiny_divide(uint64_t *z, const double_result *product, size_t n,
                                          const layout *system)
{
    const size_t vectors = vectors_for(n);
    const reals *basis = (const reals *)system->basis;
    const place *places = system->places;
    _Alignas(64) integers lows[TINY_VECTORS];
    integers residues[TINY_VECTORS];
    reals quotient[TINY_VECTORS], multiple[TINY_VECTORS][3] = {0};
    RVMOD_UNROLLED
    for (size_t k = 0; k < vectors; k++)
        lows[k] = product[k].low;
    wrapping_block(residues, (uint64_t *)lows, system->inverse, (ptrdiff_t)vectors * LANES, LANES,
                   n, vectors, system);
    RVMOD_UNROLLED
    for (size_t k = 0; k < vectors; k++)
        quotient[k] = centred(residues[k], places + k);
    RVMOD_UNROLLED
    for (size_t i = 0; i < n; i++) {
        const reals factor = (reals)lane((integers)quotient[i / LANES], i % LANES);
        RVMOD_UNROLLED
        for (size_t k = 0; k < vectors; k++)
            multiple[k][i % 3] = fused(factor, basis[i * vectors + k], multiple[k][i % 3]);
    }
    RVMOD_UNROLLED
    for (size_t k = 0; k < vectors; k++) {
        const reals *sums = multiple[k];
        const reals high = (reals)((integers)product[k].high & places[k].in_use);
        ((integers *)z)[k] = over_phi((sums[0] + sums[1]) + (sums[2] + high));
    }
}

/* One vector of V after another, so that the quotient can start on the first. */
TARGET RVMOD_SPECIALISED void tiny_mul(uint64_t *z, const uint64_t *x, const uint64_t *y, size_t n,
                                       const layout *system)
{
    double_vector extended[TINY_EXTENDED] = {0}, operand[TINY_VECTORS];
    double_result product[TINY_VECTORS];
    tiny_extend(extended, y, n, system);
    RVMOD_UNROLLED
    for (size_t k = 0; k < vectors_for(n); k++)
        operand[k] = as_factors(((const integers *)x)[k]);
    RVMOD_UNROLLED
    for (size_t k = 0; k < vectors_for(n); k++) {
        /* A shuffle spreads a factor sooner. Later, loads leave the arithmetic units free. */
        if (k > 0)
            __asm__ volatile("" : "+m"(operand));
        double_sum sums[] = {double_start(system), double_start(system)};
        RVMOD_UNROLLED
        for (size_t i = 0; i < n; i++) {
            double_vector factor = (double_vector)lane((integers)operand[i / LANES], i % LANES);
            if (k > 0)
                factor = double_spread(((const double_word *)operand)[i]);
            sums[i % 2] = double_with_product(
                sums[i % 2], factor, window(extended, (ptrdiff_t)(k * LANES) - (ptrdiff_t)i));
        }
        product[k] = double_total(double_merged(sums[0], sums[1], system), system);
        product[k].low = in_register(product[k].low);
    }
    tiny_divide(z, product, n, system);
}

/* As in square.h. */
TARGET RVMOD_SPECIALISED void tiny_sqr(uint64_t *z, const uint64_t *x, size_t n,
                                       const layout *system)
{
#define AT(offset) window(extended, (ptrdiff_t)k *LANES + (offset))
    double_vector extended[TINY_EXTENDED] = {0};
    double_result product[TINY_VECTORS + 1];
    const ptrdiff_t last = (ptrdiff_t)(n - 1) / 2;
    tiny_extend(extended, x, n, system);
    RVMOD_UNROLLED
    for (size_t k = 0; k < vectors_for((n + 1) / 2); k++) {
        double_sum even = double_start(system), odd = even;
        RVMOD_UNROLLED
        for (ptrdiff_t d = 0; d < last; d++) {
            odd = double_with_product(odd, AT(d + 1), AT(-d));
            even = double_with_product(even, AT(d + 1), AT(-d - 1));
        }
        const double_vector ends[] = {AT(0), AT(last + 1), AT(-last), AT(-last - 1)};
        finish_square(product + 2 * k, even, odd, ends, n, system);
    }
    tiny_divide(z, product, n, system);
#undef AT
}

#define TINY_PAIR(n)                                                                               \
    PRODUCT(tiny_mul_##n, tiny_mul(z, x, y, n, system))                                            \
    PRODUCT(tiny_sqr_##n, tiny_sqr(z, x, n, system))
#define TINY_ENTRY(n) [n] = {tiny_mul_##n, tiny_sqr_##n},
EACH_TINY(TINY_PAIR)
static const products tiny_products[] = {EACH_TINY(TINY_ENTRY)};
