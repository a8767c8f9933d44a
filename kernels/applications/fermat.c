/* Inversion as a power, bit by bit from the lowest, as Bigou and Tisserand compare with. */
#include "field.h"

void field_invert(uint64_t *z, const uint64_t *x, const field *in, uint64_t *scratch)
{
    uint64_t *square = scratch + in->product_scratch;
    field_copy(square, x, in);
    field_copy(z, in->one, in);
    for (size_t bit = 0; bit < in->bits; bit++) {
        if (bit > 0)
            field_sqr(square, square, in, scratch);
        if (in->p_minus_two[bit / 64] >> bit % 64 & 1)
            field_mul(z, z, square, in, scratch);
    }
}

void field_invert_plain(uint64_t *z, const uint64_t *x, const field *in, uint64_t *scratch)
{
    field_mul(z, x, in->radix_squared, in, scratch);
    field_invert(z, z, in, scratch);
    field_mul(z, z, in->plain_one, in, scratch);
}
