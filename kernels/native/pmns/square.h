/* A polynomial's square modulo E, with each product of two different coefficients made once.
 *
 * With x[-i] = lambda x[n - i], coefficient 2 m is the sum over d of x[m + d] x[m - d], and
 * coefficient 2 m + 1 that of x[m + d + 1] x[m - d]. Each lane takes an m. */

enum { SQUARE_BLOCK = double_BLOCK / 2 };

TARGET RVMOD_SPECIALISED void square_block(double_result *out, const double_word *x, size_t height,
                                           const layout *system)
{
#define AT(offset) (*(const double_vector *)(x + k * LANES + (offset)))
    const ptrdiff_t last = (ptrdiff_t)(system->n - 1) / 2;
    const bool is_even = system->n % 2 == 0;
    double_sum even[SQUARE_BLOCK], odd[SQUARE_BLOCK];
    RVMOD_UNROLLED
    for (size_t k = 0; k < height; k++)
        even[k] = odd[k] = double_start(system);
    RVMOD_ROLLED
    for (ptrdiff_t d = 0; d < last; d++) {
        RVMOD_UNROLLED
        for (size_t k = 0; k < height; k++) {
            odd[k] = double_with_product(odd[k], AT(d + 1), AT(-d));
            even[k] = double_with_product(even[k], AT(d + 1), AT(-d - 1));
        }
    }
    RVMOD_UNROLLED
    for (size_t k = 0; k < height; k++) {
        double_sum evens = double_with_product(double_doubled(even[k], system), AT(0), AT(0));
        /* The farthest pair is one coefficient, which is not doubled. */
        double_sum odds = odd[k];
        if (is_even) {
            evens = double_with_product(evens, AT(last + 1), AT(-last - 1));
            odds = double_doubled(double_with_product(odds, AT(last + 1), AT(-last)), system);
        } else {
            odds = double_with_product(double_doubled(odds, system), AT(last + 1), AT(-last));
        }
        const double_result first = double_total(evens, system),
                            second = double_total(odds, system);
        integers lows[2], highs[2];
        interleave(lows, first.low, second.low);
        interleave(highs, (integers)first.high, (integers)second.high);
        out[2 * k] = (double_result){lows[0], (reals)highs[0]};
        out[2 * k + 1] = (double_result){lows[1], (reals)highs[1]};
    }
#undef AT
}

/* May write a vector more than the result needs. */
TARGET __attribute__((noinline)) static void square(double_result *out, const double_word *x,
                                                    const layout *system)
{
    for (size_t vectors = vectors_for((system->n + 1) / 2); vectors > 0;) {
        const size_t taken = block_height(vectors, SQUARE_BLOCK);
        WITH_CONSTANT(height, taken, SQUARE_BLOCK, square_block(out, x, height, system));
        vectors -= taken, out += 2 * taken, x += taken * LANES;
    }
}
