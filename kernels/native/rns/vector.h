/* The RNS product on vectors of channels, each with Montgomery's reduction by R = 2^RADIX_BITS.
 * The second base is kept as its digits, which folds their factors into the tables.
 *
 * The including file defines LANES, RADIX_BITS, TARGET, the types `lanes` and `sum`, and:
 *   product(a, b)                 a sum of that one product
 *   word_as_sum(a)
 *   over_radix(s, m, inverse)     s / R modulo m, in (-m, s / R]
 *   put_digits(digits, k, value)  stores a vector of digits as `extend` reads them
 *   put_digit(digits, i, value)
 *   lay_out(table, weights, rows, columns), table_words(rows, columns)
 *   extend(sums, digits, table, vectors, columns)   adds the weighted digits to the sums */

enum { MOST_VECTORS = 320 / LANES };

typedef struct {
    const lanes *moduli, *inverses, *factors;
    const uint64_t *table; /* of the extension into this base */
} base;

typedef struct {
    size_t channels, vectors;
    unsigned word_bits;
    base first, second;
} layout;

TARGET static inline lanes settled(lanes value, lanes m) { return value + (m & (value < 0)); }

TARGET static inline lanes reduced(sum value, const base *in, size_t k)
{
    return settled(over_radix(value, in->moduli[k], in->inverses[k]), in->moduli[k]);
}

/* A whole dot product takes two steps, and so loses R^2. */
TARGET static inline lanes finished(sum total, const base *in, size_t k)
{
    return reduced(word_as_sum(over_radix(total, in->moduli[k], in->inverses[k]) + in->moduli[k]),
                   in, k);
}

TARGET static void mul(uint64_t *z, const uint64_t *x, const uint64_t *y, const uint64_t *tables,
                       uint64_t *digits)
{
    const layout system = *(const layout *)tables;
    const base *first = &system.first, *second = &system.second;
    const size_t n = system.channels, vectors = system.vectors;
    const lanes *a = (const lanes *)x, *b = (const lanes *)y, zero = {0};
    _Alignas(64) sum sums[MOST_VECTORS];

    for (size_t k = 0; k < vectors; k++) {
        const lanes low = reduced(product(a[k], b[k]), first, k);
        put_digits(digits, k, reduced(product(low, first->factors[k]), first, k));
        const lanes high = reduced(product(a[vectors + k], b[vectors + k]), second, k);
        sums[k] = product(high, second->factors[k]);
    }
    extend(sums, digits, second->table, vectors, n);

    lanes total = zero;
    for (size_t k = 0; k < vectors; k++) {
        const lanes digit = ((lanes *)z)[vectors + k] = finished(sums[k], second, k);
        put_digits(digits, k, digit);
        total += digit;
        sums[k] = word_as_sum(zero);
    }
    /* Kawamura's count of M' joins the digits as one more. */
    uint64_t fraction = UINT64_C(1) << (system.word_bits - 1);
    for (size_t lane = 0; lane < LANES; lane++)
        fraction += (uint64_t)total[lane];
    put_digit(digits, n, fraction >> system.word_bits);
    extend(sums, digits, first->table, vectors, n + 1);
    for (size_t k = 0; k < vectors; k++)
        ((lanes *)z)[k] = finished(sums[k], first, k);
}

static void prepare_base(base *out, const rvmod_rns_system *system, bool is_second,
                         rvmod_block **blocks)
{
    const rvmod_rns_extension *extension = is_second ? &system->to_second : &system->to_first;
    const size_t n = system->channels, rows = (n + LANES - 1) / LANES * LANES;
    const size_t columns = is_second ? n : n + 1;
    rvmod_block *temporary = NULL;
    uint64_t *weights = rvmod_reserve(&temporary, rows * columns);
    uint64_t *moduli = rvmod_reserve(blocks, 3 * rows), *inverses = moduli + rows,
             *factors = inverses + rows;
    for (size_t j = 0; j < rows; j++)
        moduli[j] = inverses[j] = 1;
    for (size_t j = 0; j < n; j++) {
        const uint64_t m = moduli[j] = extension->moduli[j];
        uint64_t scale = rvmod_power_of_two((size_t)2 * RADIX_BITS, m);
        inverses[j] = wrapping_inverse(m);
        factors[j] = slow_product(system->product_factors[is_second ? n + j : j], scale, m);
        if (is_second) {
            const uint64_t undone = rvmod_word_inverse(system->digit_factors[j], m);
            factors[j] = slow_product(
                factors[j], slow_product(undone, rvmod_power_of_two(RADIX_BITS, m), m), m);
            scale = slow_product(scale, system->digit_factors[j], m);
        }
        for (size_t i = 0; i < columns; i++)
            weights[j * columns + i] = slow_product(
                i < n ? extension->table[j * n + i] : system->overflow_factors[j], scale, m);
    }
    uint64_t *table = rvmod_reserve(blocks, table_words(rows, columns));
    lay_out(table, weights, rows, columns);
    rvmod_release(temporary);
    *out = (base){(const lanes *)moduli, (const lanes *)inverses, (const lanes *)factors, table};
}

static const uint64_t *prepare(const rvmod_rns_system *system, unsigned word_bits,
                               rvmod_block **blocks)
{
    layout *out = (layout *)rvmod_reserve(blocks, sizeof *out / 8);
    *out = (layout){.channels = system->channels,
                    .vectors = (system->channels + LANES - 1) / LANES,
                    .word_bits = word_bits};
    prepare_base(&out->first, system, false, blocks);
    prepare_base(&out->second, system, true, blocks);
    return (const uint64_t *)out;
}
