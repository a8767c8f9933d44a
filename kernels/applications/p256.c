/* Double and add in Jacobian coordinates, on a curve with a = -3. A coordinate stays below 17
 * products, and the operand of a product below 35. */
#include "sums.h"

typedef struct {
    const field *in;
    uint64_t *scratch;
    uint64_t *x, *y, *z, *a, *b, *c, *d;
} state;

static inline void mul(uint64_t *z, const uint64_t *x, const uint64_t *y, const state *s)
{
    field_mul(z, x, y, s->in, s->scratch);
}

/* With delta = z^2, gamma = y^2, beta = x gamma and alpha = 3 (x - delta)(x + delta):
 * x' = alpha^2 - 8 beta, y' = alpha (4 beta - x') - 8 gamma^2, z' = 2 y z. */
static void double_point(const state *s)
{
    const field *in = s->in;
    mul(s->a, s->z, s->z, s);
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
    mul(s->d, s->a, s->a, s);
    field_add(s->b, s->c, s->c, in);
    field_sub(s->x, s->d, s->b, in->near, in);
    field_sub(s->c, s->c, s->x, in->far, in);
    mul(s->c, s->a, s->c, s);
    field_sub(s->y, s->c, s->y, in->near, in);
}

/* With h and r the differences of the scaled x and y, and v = x h^2:
 * x' = r^2 - h^3 - 2 v, y' = r (v - x') - y h^3, z' = z h. */
static void add_affine_point(const uint64_t *point, const state *s)
{
    const field *in = s->in;
    mul(s->a, s->z, s->z, s);
    mul(s->b, s->a, s->z, s);
    mul(s->a, s->a, point, s);
    mul(s->b, s->b, point + in->words, s);
    field_sub(s->a, s->a, s->x, in->far, in); /* h */
    field_sub(s->b, s->b, s->y, in->far, in); /* r */
    mul(s->z, s->z, s->a, s);
    mul(s->c, s->a, s->a, s);
    mul(s->a, s->c, s->a, s); /* h^3 */
    mul(s->c, s->c, s->x, s); /* v */
    mul(s->x, s->b, s->b, s);
    field_add(s->d, s->c, s->c, in);
    field_add(s->d, s->d, s->a, in);
    field_sub(s->x, s->x, s->d, in->near, in);
    field_sub(s->c, s->c, s->x, in->far, in);
    mul(s->c, s->c, s->b, s);
    mul(s->y, s->y, s->a, s);
    field_sub(s->y, s->c, s->y, in->near, in);
}

void p256_multiply(uint64_t *multiple, const uint64_t *scalar, const uint64_t *point,
                   const field *in, uint64_t *scratch)
{
    const size_t words = in->words;
    uint64_t *own = scratch + in->product_scratch + words; /* the inversion takes one value */
    const state s = {in,
                     scratch,
                     own,
                     own + words,
                     own + 2 * words,
                     own + 3 * words,
                     own + 4 * words,
                     own + 5 * words,
                     own + 6 * words};
    field_copy(s.x, point, in);
    field_copy(s.y, point + words, in);
    field_copy(s.z, in->one, in);
    size_t bit = 255;
    while (bit > 0 && (scalar[bit / 64] >> bit % 64 & 1) == 0)
        bit--;
    while (bit-- > 0) {
        double_point(&s);
        if (scalar[bit / 64] >> bit % 64 & 1)
            add_affine_point(point, &s);
    }
    field_invert(s.a, s.z, in, scratch);
    mul(s.b, s.a, s.a, &s);
    mul(multiple, s.x, s.b, &s);
    mul(s.b, s.b, s.a, &s);
    mul(multiple + words, s.y, s.b, &s);
}
