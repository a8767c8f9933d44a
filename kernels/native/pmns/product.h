/* The PMNS product z = (V + q G) / phi, with V = x y mod E and q = -V / G mod phi, on vectors.
 *
 * The quotient needs only V modulo phi, which wrapping words give. And z is a whole number below
 * rho, so rounded doubles give it if they err by less than 1/2. The sizes of the terms of a
 * coefficient of z add up to about rho at most, and each passes no more than n + 1 roundings. A
 * PMNS has rho <= 2^51 / n, so the error is below (n + 1) / 4 n <= 3/8, for every system that
 * `rvmod params` proves. Splitting adds to it, and lattice.c bounds that.
 *
 * So there are three kinds of sum for block.h: `double` for V, `wrapping` for q and `rounded` for
 * q G. The including file defines the first kind, wrapping_block, and:
 *   as_factors(integers), scaled(factors, lambda)   for sums of the first kind
 *   interleave(out, even, odd)
 *   exchanged(value, bits)   whose lane i is the value's lane i ^ bits
 *   lane(value, i)           lane i, in every lane
 *   joined(a, b, skipped)    the lanes of a and then b, after that many
 *   TINY, EACH_TINY          the most coefficients for tiny.h, and each n up to that
 *   SMALL, EACH_SMALL        the most vectors for which there is a function each, and those counts
 *   SHORTEST_BLOCK           below which a split costs more than it saves */

enum { double_STEP = 1, wrapping_STEP = LANES, rounded_STEP = LANES, rounded_CHAINS = 7 };

typedef real rounded_word;
typedef reals rounded_vector, rounded_sum, rounded_result;

#define rounded_start(system) ((reals){0})
#define rounded_spread spread
#define rounded_with_product(sum, a, b) fused(a, b, sum)
#define rounded_total(sum, system) ((void)(system), sum)
#define rounded_plus(a, b) ((a) + (b))

#define KIND(name) double_##name
#include "block.h"
#include "dots.h"
#define KIND(name) rounded_##name
#include "block.h"
#include "dots.h"
#define KIND(name) wrapping_##name
#include "dots.h"

#include "square.h"

/* The scratch, in rooms of a padded polynomial and a vector. `extended` is y, after lambda y. */
enum { ROOMS = 17 };
typedef struct {
    double_word *extended, *operand, *blocks;
    double_result *product;
    integers *lows;
    reals *quotient, *multiple;
    void *spare;
} workspace;

static inline workspace workspace_in(uint64_t *scratch, size_t length)
{
    const size_t room = length + LANES;
    uint64_t *at = rvmod_on_a_line(scratch);
    return (workspace){.extended = (double_word *)(at + room),
                       .operand = (double_word *)(at + 2 * room),
                       .product = (double_result *)(at + 3 * room),
                       .lows = (integers *)(at + 5 * room),
                       .quotient = (reals *)(at + 6 * room),
                       .multiple = (reals *)(at + 7 * room),
                       .spare = at + 8 * room,
                       .blocks = (double_word *)(at + 11 * room)};
}

/* Lanes past the last coefficient are computed too, so all that they read must be numbers. */
TARGET RVMOD_SPECIALISED void extend(double_word *extended, const uint64_t *y, size_t vectors,
                                     const layout *system)
{
    const int64_t lambda = system->lambda;
    double_vector *plain = (double_vector *)extended;
    double_vector *wrapped = (double_vector *)(extended - system->n);
    for (size_t k = 0; k < vectors; k++)
        wrapped[k] = scaled(as_factors(((const integers *)y)[k]), lambda);
    for (size_t k = 0; k < vectors; k++)
        plain[k] = as_factors(((const integers *)y)[k]);
    plain[vectors] = (double_vector){0};
}

/* The residue modulo phi that is centred on zero, or zero in the padding. */
TARGET static inline reals centred(integers sum, const place *at)
{
    return (reals)(((sum + at->offset) & at->residue_mask) | at->exponent) - WHOLE;
}

TARGET static inline void find_sums(integers *out, const workspace *work, const layout *system)
{
    if (system->has_diagonals)
        wrapping_by_blocks(out, (const uint64_t *)work->lows, system->inverse, system->length,
                           system->splits, work->spare, system);
    else
        wrapping_by_matrix(out, (const uint64_t *)work->lows, system->inverse, system);
}

TARGET static inline integers over_phi(reals sum)
{
    return without_whole(fused(sum, spread(0x1p-52), spread(WHOLE)));
}

TARGET __attribute__((noinline)) static void divide(uint64_t *z, uint64_t *scratch,
                                                    const layout *system)
{
    const workspace work = workspace_in(scratch, system->length);
    const place *places = system->places;
    const size_t vectors = vectors_for(system->n), padded = system->length / LANES;
    integers *quotient = (integers *)work.quotient;
    for (size_t k = 0; k < padded; k++)
        work.lows[k] = work.product[k].low & places[k].in_use;
    find_sums(quotient, &work, system);
    for (size_t k = 0; k < padded; k++)
        work.quotient[k] = centred(quotient[k], places + k);
    if (system->has_diagonals)
        rounded_by_blocks(work.multiple, (const real *)work.quotient, system->basis, system->length,
                          system->splits, work.spare, system);
    else
        rounded_by_matrix(work.multiple, (const real *)work.quotient, system->basis, system);
    for (size_t k = 0; k < vectors; k++)
        ((integers *)z)[k] = over_phi(work.multiple[k] + work.product[k].high) & places[k].in_use;
}

TARGET static void mul(uint64_t *z, const uint64_t *x, const uint64_t *y, const uint64_t *tables,
                       uint64_t *scratch)
{
    const layout *system = (const layout *)tables;
    const size_t length = system->length, vectors = vectors_for(system->n);
    const workspace work = workspace_in(scratch, length);
    double_vector *operand = (double_vector *)work.operand;
    for (size_t k = 0; k < vectors; k++)
        operand[k] = as_factors(((const integers *)x)[k]);
    if (system->splits == 0) {
        extend(work.extended, y, vectors, system);
        double_by_diagonals(work.product, work.operand, work.extended, system->n, vectors, system);
    } else {
        double_vector *plain = (double_vector *)work.extended;
        for (size_t k = vectors - 1; k < length / LANES; k++)
            *(plain - k - 1) = plain[k] = (double_vector){0};
        for (size_t k = vectors; k < length / LANES; k++)
            operand[k] = (double_vector){0};
        extend(work.extended, y, vectors, system);
        double_split(work.blocks, work.extended - length, length, system->splits, work.spare);
        double_by_blocks(work.product, work.operand, work.blocks, length, system->splits,
                         work.spare, system);
    }
    divide(z, scratch, system);
}

TARGET static void sqr(uint64_t *z, const uint64_t *x, const uint64_t *y, const uint64_t *tables,
                       uint64_t *scratch)
{
    (void)y;
    const layout *system = (const layout *)tables;
    const workspace work = workspace_in(scratch, system->length);
    extend(work.extended, x, vectors_for(system->n), system);
    square(work.product, work.extended, system);
    divide(z, scratch, system);
}

/* In the first lane, as a dot product that runs along the lanes. */
TARGET RVMOD_SPECIALISED double_result last_coefficient(const double_vector *x,
                                                        const double_word *y, size_t vectors,
                                                        const layout *system)
{
    double_sum sum = double_start(system);
    for (size_t k = 0; k < vectors; k++) {
        const integers backwards = *(const integers *)(y + system->n - (k + 1) * LANES);
        sum = double_with_product(sum, x[k], (double_vector)exchanged(backwards, LANES - 1));
    }
    double_result total = double_total(sum, system);
    RVMOD_UNROLLED
    for (size_t step = 1; step < LANES; step *= 2)
        total = double_plus(total, (double_result){exchanged(total.low, step),
                                                   (reals)exchanged((integers)total.high, step)});
    return total;
}

/* A short product is a chain of delays, so it is one function, whose steps overlap. */
TARGET RVMOD_SPECIALISED void small_product(uint64_t *z, const uint64_t *x, const uint64_t *y,
                                            const layout *system, size_t vectors, bool is_square)
{
    _Alignas(64) double_vector extended[2 * SMALL + 1], operand[SMALL];
    _Alignas(64) integers lows[SMALL];
    _Alignas(64) reals quotient[SMALL];
    double_result product[SMALL + 1];
    integers residues[SMALL];
    reals multiple[SMALL];
    double_word *diagonal = (double_word *)(extended + SMALL);
    extend(diagonal, y, vectors, system);
    if (is_square) {
        const size_t first = block_height((vectors + 1) / 2, SQUARE_BLOCK);
        square_block(product, diagonal, first, system);
        if (2 * first < vectors)
            square_block(product + 2 * first, diagonal + first * LANES, (vectors + 1) / 2 - first,
                         system);
    } else {
        for (size_t k = 0; k < vectors; k++)
            operand[k] = as_factors(((const integers *)x)[k]);
        /* A vector for one coefficient is a waste, and on AVX2 would take a second block. */
        if (vectors == SMALL && system->n % LANES == 1) {
            double_by_diagonals(product, (double_word *)operand, diagonal, system->n, vectors - 1,
                                system);
            product[vectors - 1] = last_coefficient(operand, diagonal, vectors, system);
        } else {
            double_short(product, (double_word *)operand, diagonal, vectors, true, system);
        }
    }
    for (size_t k = 0; k < vectors; k++)
        lows[k] = product[k].low;
    wrapping_short(residues, (uint64_t *)lows, system->inverse, vectors, false, system);
    for (size_t k = 0; k < vectors; k++)
        quotient[k] = centred(residues[k], system->places + k);
    rounded_short(multiple, (real *)quotient, system->basis, vectors, false, system);
    for (size_t k = 0; k < vectors; k++)
        ((integers *)z)[k] = over_phi(multiple[k] + product[k].high) & system->places[k].in_use;
}

typedef struct {
    rvmod_product *mul, *sqr;
} products;

/* Each size has a function of its own. As cases of one, GCC takes the last for cold, and spills. */
#define PRODUCT(name, statement)                                                                   \
    TARGET static void name(uint64_t *z, const uint64_t *x, const uint64_t *y,                     \
                            const uint64_t *tables, uint64_t *scratch)                             \
    {                                                                                              \
        (void)y, (void)scratch;                                                                    \
        const layout *system = (const layout *)tables;                                             \
        statement;                                                                                 \
    }

#define SMALL_PAIR(vectors)                                                                        \
    PRODUCT(small_mul_##vectors, small_product(z, x, y, system, vectors, false))                   \
    PRODUCT(small_sqr_##vectors, small_product(z, x, x, system, vectors, true))
#define SMALL_ENTRY(vectors) [vectors] = {small_mul_##vectors, small_sqr_##vectors},
EACH_SMALL(SMALL_PAIR)
static const products small_products[] = {EACH_SMALL(SMALL_ENTRY)};

#include "tiny.h"

#include "tables.h"
