/* A multiple by signed windows, in Jacobian coordinates, on a curve with a = -3. A coordinate stays
 * below 17 products, and the operand of a product below 35. */
#include <rvmod/fixed_window.h>

#include "sums.h"

enum { SCALAR_WORDS = 4, WIDTH = 5, WINDOWS = 51, ENTRIES = 1 << (WIDTH - 1), TEMPORARIES = 5 };

_Static_assert(3 * (ENTRIES + 2) + TEMPORARIES <= FIELD_SCRATCH_VALUES, "the table must fit");

static const uint64_t order[SCALAR_WORDS] = {0xf3b9cac2fc632551, 0xbce6faada7179e84,
                                             0xffffffffffffffff, 0xffffffff00000000};

/* x, y and z are a point, and lie together. */
typedef struct {
    const field *in;
    uint64_t *scratch;
    uint64_t *x, *y, *z, *a, *b, *c, *d, *e;
} state;

static inline void mul(uint64_t *z, const uint64_t *x, const uint64_t *y, const state *s)
{
    field_mul(z, x, y, s->in, s->scratch);
}

static inline void sqr(uint64_t *z, const uint64_t *x, const state *s)
{
    field_sqr(z, x, s->in, s->scratch);
}

/* With delta = z^2, gamma = y^2, beta = x gamma and alpha = 3 (x - delta)(x + delta):
 * x' = alpha^2 - 8 beta, y' = alpha (4 beta - x') - 8 gamma^2, z' = 2 y z. */
static void double_point(const state *s)
{
    const field *in = s->in;
    sqr(s->a, s->z, s);
    field_sub(s->b, s->x, s->a, in->near, in);
    field_add(s->a, s->x, s->a, in);
    mul(s->b, s->a, s->b, s);
    field_add(s->a, s->b, s->b, in);
    field_add(s->a, s->a, s->b, in); /* alpha */
    field_add(s->b, s->y, s->y, in);
    mul(s->z, s->z, s->b, s);
    mul(s->y, s->y, s->b, s); /* 2 gamma */
    field_add(s->b, s->y, s->y, in);
    mul(s->c, s->x, s->b, s); /* 4 beta */
    mul(s->y, s->y, s->b, s); /* 8 gamma^2 */
    sqr(s->d, s->a, s);
    field_add(s->b, s->c, s->c, in);
    field_sub(s->x, s->d, s->b, in->near, in);
    field_sub(s->c, s->c, s->x, in->far, in);
    mul(s->c, s->a, s->c, s);
    field_sub(s->y, s->c, s->y, in->near, in);
}

/* The points must differ in x. With both scaled to one z, h and r the differences of x and y, and
 * v = x h^2: x' = r^2 - h^3 - 2 v, y' = r (v - x') - y h^3, z' = z h. */
static void add_point(const uint64_t *point, const state *s)
{
    const field *in = s->in;
    const uint64_t *other_y = point + field_words(in), *other_z = other_y + field_words(in);
    sqr(s->c, other_z, s);
    sqr(s->a, s->z, s);
    mul(s->d, s->c, other_z, s);
    mul(s->b, s->a, s->z, s);
    mul(s->x, s->x, s->c, s);
    mul(s->a, s->a, point, s);
    mul(s->y, s->y, s->d, s);
    mul(s->b, s->b, other_y, s);
    mul(s->z, s->z, other_z, s);
    field_sub(s->a, s->a, s->x, in->near, in); /* h */
    field_sub(s->b, s->b, s->y, in->near, in); /* r */
    sqr(s->c, s->a, s);
    mul(s->z, s->z, s->a, s);
    mul(s->a, s->c, s->a, s); /* h^3 */
    mul(s->c, s->c, s->x, s); /* v */
    sqr(s->x, s->b, s);
    field_add(s->d, s->c, s->c, in);
    field_add(s->d, s->d, s->a, in);
    field_sub(s->x, s->x, s->d, in->near, in);
    field_sub(s->c, s->c, s->x, in->far, in);
    mul(s->y, s->y, s->a, s);
    mul(s->c, s->c, s->b, s);
    field_sub(s->y, s->c, s->y, in->near, in);
}

static void copy_point(uint64_t *to, const uint64_t *from, const field *in)
{
    for (size_t i = 0; i < 3 * field_words(in); i++)
        to[i] = from[i];
}

/* The mask is all ones or zero. */
static void negate_if(uint64_t *y, uint64_t mask, const state *s)
{
    field_sub(s->a, s->in->near, y, s->in->near, s->in);
    mask = rvmod_here(mask);
    for (size_t i = 0; i < field_words(s->in); i++)
        y[i] ^= (y[i] ^ s->a[i]) & mask;
}

/* z = x^(2^count) y. It must not alias y. */
static void shift_in(uint64_t *z, const uint64_t *x, size_t count, const uint64_t *y,
                     const state *s)
{
    for (size_t i = 0; i < count; i++)
        sqr(z, i == 0 ? x : z, s);
    mul(z, z, y, s);
}

/* a = z^(p - 2), from runs of ones. */
static void invert_z(const state *s)
{
    shift_in(s->b, s->z, 1, s->z, s);  /* 2 ones */
    shift_in(s->c, s->b, 1, s->z, s);  /* 3 */
    shift_in(s->a, s->c, 3, s->c, s);  /* 6 */
    shift_in(s->d, s->a, 6, s->a, s);  /* 12 */
    shift_in(s->a, s->d, 3, s->c, s);  /* 15 */
    shift_in(s->d, s->a, 15, s->a, s); /* 30 */
    shift_in(s->e, s->d, 2, s->b, s);  /* 32 */
    shift_in(s->a, s->e, 32, s->z, s);
    shift_in(s->a, s->a, 128, s->e, s);
    shift_in(s->a, s->a, 32, s->e, s);
    shift_in(s->a, s->a, 30, s->d, s);
    shift_in(s->a, s->a, 2, s->z, s);
}

/* The scalar if it is odd, and else the order less it. Returns all ones in the second case. */
static uint64_t make_odd(uint64_t *odd, const uint64_t *scalar)
{
    const uint64_t is_even = rvmod_here(scalar[0] % 2 - 1);
    uint64_t borrow = 0;
    for (size_t i = 0; i < SCALAR_WORDS; i++) {
        const uint64_t rest = order[i] - scalar[i];
        odd[i] = scalar[i] ^ ((scalar[i] ^ (rest - borrow)) & is_even);
        borrow = (uint64_t)(order[i] < scalar[i]) | (uint64_t)(rest < borrow);
    }
    return is_even;
}

/* An odd scalar is 2^255 plus, for each window w above its lowest bit, 2 w - 31 in that window's
 * place. No digit is zero, and with windows of five bits no sum is of two points with one x. */
void p256_multiply(uint64_t *multiple, const uint64_t *scalar, const uint64_t *point,
                   const field *in, uint64_t *scratch)
{
    const size_t words = field_words(in);
    uint64_t *own = scratch + in->product_scratch, *chosen = own + (3 + TEMPORARIES) * words;
    uint64_t *table = chosen + 3 * words, odd[SCALAR_WORDS];
    const state s = {in,
                     scratch,
                     own,
                     own + words,
                     own + 2 * words,
                     own + 3 * words,
                     own + 4 * words,
                     own + 5 * words,
                     own + 6 * words,
                     own + 7 * words};
    field_copy(s.x, point, in);
    field_copy(s.y, point + words, in);
    field_copy(s.z, in->one, in);
    copy_point(table, s.x, in);
    double_point(&s);
    copy_point(chosen, s.x, in);
    copy_point(s.x, table, in);
    for (size_t entry = 1; entry < ENTRIES; entry++) {
        add_point(chosen, &s);
        copy_point(table + 3 * words * entry, s.x, in);
    }

    const uint64_t is_negated = make_odd(odd, scalar);
    copy_point(s.x, table, in);
    for (size_t window = WINDOWS; window-- > 0;) {
        for (size_t i = 0; i < WIDTH; i++)
            double_point(&s);
        const uint64_t bits = rvmod_window_at(odd, WIDTH * WINDOWS + 1, WIDTH * window + 1, WIDTH);
        const uint64_t is_negative = bits / ENTRIES - 1;
        rvmod_select(chosen, table, ENTRIES, 3 * words, (bits ^ is_negative) % ENTRIES);
        negate_if(chosen + words, is_negative, &s);
        add_point(chosen, &s);
    }
    negate_if(s.y, is_negated, &s);
    invert_z(&s);
    sqr(s.b, s.a, &s);
    mul(multiple, s.x, s.b, &s);
    mul(s.b, s.b, s.a, &s);
    mul(multiple + words, s.y, s.b, &s);
}
