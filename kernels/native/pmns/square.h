/* A polynomial's square modulo E, with each product of two different coefficients made once.
 *
 * With x[-i] = lambda x[n - i], coefficient 2 m is the sum over d of x[m + d] x[m - d], and
 * coefficient 2 m + 1 that of x[m + d + 1] x[m - d]. Each lane takes an m. */

enum { SQUARE_BLOCK = double_BLOCK / 2 };

/* Two vectors of the square, from the sums over d below `last`, which is (n - 1) / 2. `ends` are x
 * at m, m + last + 1, m - last and m - last - 1. The farthest pair is one coefficient, which is not
 * doubled. */
TARGET RVMOD_SPECIALISED void finish_square(double_result *out, double_sum even, double_sum odd,
                                            const double_vector *ends, size_t n,
                                            const layout *system)
{
    even = double_with_product(double_doubled(even, system), ends[0], ends[0]);
    if (n % 2 == 0) {
        even = double_with_product(even, ends[1], ends[3]);
        odd = double_doubled(double_with_product(odd, ends[1], ends[2]), system);
    } else {
        odd = double_with_product(double_doubled(odd, system), ends[1], ends[2]);
    }
    const double_result first = double_total(even, system), second = double_total(odd, system);
    integers lows[2], highs[2];
    interleave(lows, first.low, second.low);
    interleave(highs, (integers)first.high, (integers)second.high);
    out[0] = (double_result){lows[0], (reals)highs[0]};
    out[1] = (double_result){lows[1], (reals)highs[1]};
}

TARGET RVMOD_SPECIALISED void square_block(double_result *out, const double_word *x, size_t height,
                                           const layout *system)
{
#define AT(offset) (*(const double_vector *)(x + k * LANES + (offset)))
    const ptrdiff_t last = (ptrdiff_t)(system->n - 1) / 2;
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
        const double_vector ends[] = {AT(0), AT(last + 1), AT(-last), AT(-last - 1)};
        finish_square(out + 2 * k, even[k], odd[k], ends, system->n, system);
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
