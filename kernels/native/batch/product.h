/* Montgomery's product with a number in each lane, so that a vector holds one digit of them all.
 * R = 2^(n width) > 4 p keeps every number below 2 p in size.
 *
 * The including file defines the types `digit` and `radix`, and:
 *   ROWS                                       the digits of a factor that stay in registers
 *   radix_of(width), loaded_once(digit)
 *   with_term(sum, a, b)                       as with_product, for sums that no loop carries
 *   empty(radix), doubled(sum, radix)
 *   cleared(sum, &carry, p0, inverse, radix)   the digit q for which sum + carry + q p0 leaves only
 *                                              a new carry
 *   settle(z, sums, n, carry, radix)           the digits of a number that is given as columns */

typedef struct {
    radix base;
    digit inverse; /* -1 / p modulo the radix */
    size_t n;      /* at least ROWS */
    const digit *p;
    exact_sum *columns; /* 2 n */
} lane_system;

/* Adds a[r] b[-r], for r from `first` to `last`. */
TARGET RVMOD_SPECIALISED exact_sum with_column(exact_sum sum, const digit *a, const digit *b,
                                               size_t first, size_t last)
{
    RVMOD_UNROLLED
    for (size_t r = first; r <= last; r++)
        sum = with_term(sum, a[r], *(b - r));
    return sum;
}

/* The whole columns of a[0 .. rows) b, from `first` up to `end`. Requires first >= rows - 1. */
TARGET RVMOD_SPECIALISED void add_columns(exact_sum *t, const digit *a, const digit *b,
                                          size_t first, size_t end, size_t rows)
{
    /* Neighbouring columns share most of their digits of b. */
    size_t c = first;
    for (; c + rows <= end; c += rows) {
        digit shared[2 * ROWS - 1];
        RVMOD_UNROLLED
        for (size_t k = 0; k + 1 < 2 * rows; k++)
            shared[k] = loaded_once(b[c + k + 1 - rows]);
        RVMOD_UNROLLED
        for (size_t k = 0; k < rows; k++)
            t[c + k] = with_column(t[c + k], a, shared + k + rows - 1, 0, rows - 1);
    }
    RVMOD_ROLLED
    for (; c < end; c++)
        t[c] = with_column(t[c], a, b + c, 0, rows - 1);
}

/* The columns of a[0 .. rows) b[0 .. count) from `first` on. Requires first >= rows - 1. */
TARGET RVMOD_SPECIALISED void finish_rows(exact_sum *t, const digit *a, const digit *b,
                                          size_t first, size_t count, size_t rows)
{
    add_columns(t, a, b, first, count, rows);
    RVMOD_UNROLLED
    for (size_t r = 1; r < rows; r++)
        t[count + r - 1] = with_column(t[count + r - 1], a, b + count + r - 1, r, rows - 1);
}

/* t += factor[0 .. rows) b[0 .. count). Requires count >= rows - 1. */
TARGET RVMOD_SPECIALISED void add_rows(exact_sum *t, const digit *factor, const digit *b,
                                       size_t count, size_t rows)
{
    digit a[ROWS];
    RVMOD_UNROLLED
    for (size_t r = 0; r < rows; r++)
        a[r] = factor[r];
    RVMOD_UNROLLED
    for (size_t c = 0; c + 1 < rows; c++)
        t[c] = with_column(t[c], a, b + c, 0, c);
    finish_rows(t, a, b, rows - 1, count, rows);
}

/* The products of each of x[0 .. rows) with every later digit, of `count` in all. */
TARGET RVMOD_SPECIALISED void add_cross_rows(exact_sum *t, const digit *x, size_t count,
                                             size_t rows)
{
    RVMOD_UNROLLED
    for (size_t c = 1; c + 2 < 2 * rows; c++)
        t[c] = with_column(t[c], x, x + c, c < rows ? 0 : c - rows + 1, (c - 1) / 2);
    if (count > rows)
        add_rows(t + rows, x, x + rows, count - rows, rows);
}

/* Finds q[c], given those before it, so that adding q p clears t[c]. */
TARGET RVMOD_SPECIALISED void find_digit(digit *q, size_t c, const exact_sum *t, digit *carry,
                                         const lane_system *in)
{
    const exact_sum sum = c == 0 ? t[0] : with_column(t[c], q, in->p + c, 0, c - 1);
    q[c] = cleared(sum, carry, in->p[0], in->inverse, &in->base);
}

/* Clears t[0 .. rows) by adding a multiple of p. */
TARGET RVMOD_SPECIALISED void reduce_rows(exact_sum *t, digit *carry, const lane_system *in,
                                          size_t rows)
{
    digit q[ROWS];
    RVMOD_UNROLLED
    for (size_t c = 0; c < rows; c++)
        find_digit(q, c, t, carry, in);
    finish_rows(t, q, in->p, rows, in->n, rows);
}

enum { GAP = ROWS };

/* The same for `passes` times ROWS columns. Finding a pass's digits is one long delay, so one comes
 * after every GAP columns of the pass before. Requires n >= ROWS + ROWS GAP. */
TARGET RVMOD_SPECIALISED void reduce_overlapped(exact_sum *t, digit *carry, size_t passes,
                                                const lane_system *in)
{
    const digit *p = in->p;
    const size_t n = in->n;
    digit q[ROWS], next[ROWS];
    RVMOD_UNROLLED
    for (size_t c = 0; c < ROWS; c++)
        find_digit(q, c, t, carry, in);
    for (; passes > 1; passes--, t += ROWS) {
        RVMOD_UNROLLED
        for (size_t c = 0; c < ROWS; c++) {
            add_columns(t, q, p, ROWS + c * GAP, ROWS + (c + 1) * GAP, ROWS);
            find_digit(next, c, t + ROWS, carry, in);
        }
        finish_rows(t, q, p, ROWS + ROWS * GAP, n, ROWS);
        RVMOD_UNROLLED
        for (size_t c = 0; c < ROWS; c++)
            q[c] = next[c];
    }
    finish_rows(t, q, p, ROWS, n, ROWS);
}

/* Covers n rows with passes of constant height. The odd ones go first. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and a statement */
#define IN_PASSES(n, first, rows, statement)                                                       \
    do {                                                                                           \
        size_t first = 0;                                                                          \
        WITH_CONSTANT(rows, (n) % ROWS, ROWS - 1, statement);                                      \
        first = (n) % ROWS;                                                                        \
        for (const size_t rows = ROWS; first < (n); first += ROWS)                                 \
            statement;                                                                             \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Leaves the columns empty, as the products expect them. */
TARGET __attribute__((noinline)) static void reduce(digit *z, const lane_system *in)
{
    const size_t n = in->n;
    exact_sum *t = in->columns;
    digit carry = {0};
    if (n >= ROWS + ROWS * GAP) {
        WITH_CONSTANT(rows, n % ROWS, ROWS - 1, reduce_rows(t, &carry, in, rows));
        reduce_overlapped(t + n % ROWS, &carry, n / ROWS, in);
    } else {
        IN_PASSES(n, first, rows, reduce_rows(t + first, &carry, in, rows));
    }
    settle(z, t + n, n, carry, &in->base);
    const exact_sum nothing = empty(&in->base);
    for (size_t c = 0; c < 2 * n; c++)
        t[c] = nothing;
}

TARGET __attribute__((noinline)) static void mul(digit *z, const digit *x, const digit *y,
                                                 const lane_system *in)
{
    const size_t n = in->n;
    exact_sum *t = in->columns;
    IN_PASSES(n, first, rows, add_rows(t + first, x + first, y, n, rows));
    reduce(z, in);
}

TARGET __attribute__((noinline)) static void sqr(digit *z, const digit *x, const lane_system *in)
{
    const size_t n = in->n;
    exact_sum *t = in->columns;
    IN_PASSES(n, first, rows, add_cross_rows(t + 2 * first, x + first, n - first, rows));
    for (size_t i = 0; i < n; i++) {
        t[2 * i] = with_product(doubled(t[2 * i], &in->base), x[i], x[i]);
        t[2 * i + 1] = doubled(t[2 * i + 1], &in->base);
    }
    reduce(z, in);
}
