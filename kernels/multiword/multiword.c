/* Montgomery multiplication on 60-bit digits, with Karatsuba's method for the product.
 *
 * RISC-V has no carry flag, so full words cost six additions and comparisons a product. Here a
 * column keeps two sums, of the products modulo 2^64 and of the products shifted down by 60 bits.
 * They overlap by four bits, which is enough to recover the carries once a column. */
#include <rvmod/multiword.h>
#include <rvmod/wide.h>

#define DIGIT_MASK (((uint64_t)1 << RVMOD_DIGIT_BITS) - 1)

enum { SPARE_BITS = 64 - RVMOD_DIGIT_BITS, ROWS = 6, KARATSUBA_FROM = 48 };

_Static_assert(2 * ROWS + 2 <= 1 << SPARE_BITS, "a column's carries must fit in the spare bits");
_Static_assert((int)ROWS <= (int)RVMOD_INVERSE_DIGITS, "a pass needs a digit of -1 / p a row");

/* The columns that a pass has begun, lowest first. */
typedef struct {
    uint64_t low[ROWS], high[ROWS];
    uint64_t carry;
} columns;

RVMOD_SPECIALISED columns open_columns(const uint64_t *digits, size_t rows)
{
    columns open = {{0}, {0}, 0};
    RVMOD_UNROLLED
    for (size_t k = 0; k + 1 < rows; k++)
        open.low[k] = digits[k];
    return open;
}

/* Adds a times b, with `top` as the start of a new highest column, and returns the lowest. */
RVMOD_SPECIALISED uint64_t add_row(columns *open, const uint64_t *a, uint64_t b, uint64_t top,
                                   size_t rows)
{
    RVMOD_ASSERT(b <= DIGIT_MASK && a[0] <= DIGIT_MASK && top >> RVMOD_DIGIT_BITS <= 1);
    open->low[rows - 1] = top;
    open->high[rows - 1] = 0;
    const uint64_t low = open->low[0] + a[0] * b + open->carry;
    const uint64_t high = open->high[0] + rvmod_mul_high(a[0], b << SPARE_BITS);
    RVMOD_UNROLLED
    for (size_t k = 1; k < rows; k++) {
        open->low[k - 1] = open->low[k] + a[k] * b;
        open->high[k - 1] = open->high[k] + rvmod_mul_high(a[k], b << SPARE_BITS);
    }
    open->carry = high + (((low >> RVMOD_DIGIT_BITS) - high) & ((1 << SPARE_BITS) - 1));
    return low & DIGIT_MASK;
}

/* sum[0 .. count + rows) += factor[0 .. rows) * b[0 .. count). Returns the carry. */
RVMOD_SPECIALISED uint64_t add_product(uint64_t *sum, const uint64_t *factor, const uint64_t *b,
                                       size_t count, size_t rows)
{
    uint64_t a[ROWS];
    RVMOD_UNROLLED
    for (size_t k = 0; k < rows; k++)
        a[k] = factor[k];
    columns open = open_columns(sum, rows);
    const uint64_t *end = b + count;
    do {
        *sum = add_row(&open, a, *b, sum[rows - 1], rows);
        sum++;
    } while (++b != end);
    RVMOD_UNROLLED
    for (size_t k = 0; k < rows; k++)
        sum[k] = add_row(&open, a, 0, k == 0 ? sum[rows - 1] : 0, rows);
    return open.carry;
}

/* Clears sum[0 .. rows) by adding a multiple of the modulus. */
RVMOD_SPECIALISED void reduce_rows(uint64_t *sum, const rvmod_multiword_system *system, size_t rows)
{
    uint64_t quotient[ROWS];
    columns open = {{0}, {0}, 0};
    RVMOD_UNROLLED
    for (size_t k = 0; k < rows; k++)
        quotient[k] = add_row(&open, system->inverse, sum[k], 0, rows);
    sum[system->digits + rows] += add_product(sum, quotient, system->modulus, system->digits, rows);
}

/* Covers `count` rows with passes of constant height: full ones, then 3, 2 and 1. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a statement */
#define IN_PASSES(count, first, rows, statement)                                                   \
    do {                                                                                           \
        size_t first = 0;                                                                          \
        for (const size_t rows = ROWS; (first) + (rows) <= (count); (first) += (rows))             \
            statement;                                                                             \
        for (const size_t rows = 3; (first) + (rows) <= (count); (first) += (rows))                \
            statement;                                                                             \
        for (const size_t rows = 2; (first) + (rows) <= (count); (first) += (rows))                \
            statement;                                                                             \
        for (const size_t rows = 1; (first) + (rows) <= (count); (first) += (rows))                \
            statement;                                                                             \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

static void add_halves(uint64_t *sum, const uint64_t *a, size_t low_count, size_t high_count)
{
    uint64_t carry = 0;
    for (size_t i = 0; i < low_count; i++) {
        carry += a[i] + (i < high_count ? a[low_count + i] : 0);
        sum[i] = carry & DIGIT_MASK;
        carry >>= RVMOD_DIGIT_BITS;
    }
    sum[low_count] = carry;
}

/* product[0 .. 2 count) = a * b. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void multiply(uint64_t *product, const uint64_t *a, const uint64_t *b, size_t count,
                     uint64_t *scratch)
{
    if (count < KARATSUBA_FROM) {
        for (size_t i = 0; i < count; i++)
            product[2 * i] = product[2 * i + 1] = 0;
        IN_PASSES(count, first, rows, add_product(product + first, a + first, b, count, rows));
        return;
    }
    const size_t low = (count + 1) / 2, high = count - low;
    uint64_t *middle = scratch, *rest = scratch + 2 * (low + 1);
    add_halves(product, a, low, high);
    add_halves(product + low + 1, b, low, high);
    multiply(middle, product, product + low + 1, low + 1, rest);
    multiply(product, a, b, low, rest);
    multiply(product + 2 * low, a + low, b + low, high, rest);

    for (size_t i = 0; i < 2 * high; i++)
        middle[i] -= product[i] + product[2 * low + i];
    for (size_t i = 2 * high; i < 2 * low; i++)
        middle[i] -= product[i];
    int64_t carry = 0;
    for (size_t i = 0; low + i < 2 * count; i++) {
        carry += (int64_t)(product[low + i] + (i < 2 * low + 2 ? middle[i] : 0));
        product[low + i] = (uint64_t)carry & DIGIT_MASK;
        carry >>= RVMOD_DIGIT_BITS;
    }
}

void rvmod_multiword_mul(uint64_t *z, const uint64_t *x, const uint64_t *y,
                         const rvmod_multiword_system *system, uint64_t *scratch)
{
    const size_t count = system->digits;
    uint64_t *product = scratch;
    multiply(product, x, y, count, scratch + 2 * count + 1);
    product[2 * count] = 0;
    IN_PASSES(count, first, rows, reduce_rows(product + first, system, rows));
    RVMOD_ASSERT(product[2 * count] == 0);
    for (size_t i = 0; i < count; i++)
        z[i] = product[count + i];
}
