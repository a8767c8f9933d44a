#include <rvmod/fixed_window.h>

#include "field.h"

typedef struct {
    const field *in;
    uint64_t *scratch;
} setting;

static void multiply(uint64_t *z, const uint64_t *x, const uint64_t *y, const void *context)
{
    field_mul(z, x, y, ((const setting *)context)->in, ((const setting *)context)->scratch);
}

static void square(uint64_t *z, const uint64_t *x, const void *context)
{
    multiply(z, x, x, context);
}

void field_power(uint64_t *z, const uint64_t *x, const uint64_t *exponent, const field *in,
                 uint64_t *scratch)
{
    const setting context = {in, scratch};
    const rvmod_group group = {in->words, in->one, &context, multiply, square};
    rvmod_fixed_window_power(z, x, exponent, in->bits, &group, scratch + in->product_scratch);
}
