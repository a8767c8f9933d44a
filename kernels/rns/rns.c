/* RNS Montgomery multiplication, written once for every back end.
 *
 * RVMOD_WORDS names the header with the word arithmetic (see <rvmod/word.h>), and RVMOD_SUMS the
 * one that builds these on it:
 *   dot(sum, a, b, count, channel)      sum + a . b
 *   extend(sums, digits, extension, n)  adds the extension's sums; may use the room after `digits`
 */
#include <rvmod/rns.h>

#include RVMOD_WORDS
/* The order matters. */
#include RVMOD_SUMS

/* Channels are independent, so taking a few at once hides the latency of each. */
enum { LANES = 4 };

typedef enum { PRODUCT, SCALED_PRODUCT, MULTIPLE } product_form;

RVMOD_SPECIALISED void multiply_lanes(uint64_t *out, const uint64_t *a, const uint64_t *b,
                                      const uint64_t *factors, const uint64_t *moduli, size_t first,
                                      size_t lanes, product_form form)
{
    uint64_t products[LANES];
    RVMOD_UNROLLED
    for (size_t lane = 0; lane < lanes; lane++) {
        const size_t i = first + lane;
        const uint64_t channel = word_channel(moduli[i]);
        products[lane] = word_mul(a[i], b[form == MULTIPLE ? 0 : i], channel);
        if (form == SCALED_PRODUCT)
            products[lane] = word_mul(products[lane], factors[i], channel);
    }
    RVMOD_UNROLLED
    for (size_t lane = 0; lane < lanes; lane++)
        out[first + lane] = products[lane];
}

/* In each channel: a b, a b factors, or a b[0], as the form says. */
RVMOD_SPECIALISED void multiply_channels(uint64_t *out, const uint64_t *a, const uint64_t *b,
                                         const uint64_t *factors, const uint64_t *moduli, size_t n,
                                         product_form form)
{
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        multiply_lanes(out, a, b, factors, moduli, i, LANES, form);
    for (; i < n; i++)
        multiply_lanes(out, a, b, factors, moduli, i, 1, form);
}

static uint64_t wrapping_dot(const uint64_t *a, const uint64_t *b, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void mixed_radix_digits(uint64_t *digits, const uint64_t *residues,
                               const rvmod_rns_system *system)
{
    const uint64_t *row = system->mixed_radix_table;
    for (size_t j = 0; j < system->channels; row += j++) {
        const uint64_t channel = word_channel(system->to_second.moduli[j]);
        const uint64_t rest = word_sub(residues[j], dot(0, digits, row, j, channel), channel);
        digits[j] = word_mul(rest, system->digit_factors[j], channel);
    }
}

/* How many times M' the sum of the digits' terms exceeds their value by. */
static uint64_t estimate_overflow(const uint64_t *digits, size_t n)
{
    uint64_t fraction = 1U << (RVMOD_ESTIMATE_BITS - 1);
    for (size_t j = 0; j < n; j++)
        fraction += digits[j] >> (RVMOD_WORD_BITS - RVMOD_ESTIMATE_BITS);
    RVMOD_COUNT(cox_additions, n);
    return fraction >> RVMOD_ESTIMATE_BITS;
}

/* Fills z's first base from its second, exactly. */
static void extend_back(uint64_t *z, const rvmod_rns_system *system, uint64_t *digits)
{
    const size_t n = system->channels;
    if (system->method == RVMOD_SZABO_TANAKA) {
        mixed_radix_digits(digits, z + n, system);
        for (size_t i = 0; i < n; i++)
            z[i] = 0;
    } else {
        multiply_channels(digits, z + n, system->digit_factors, NULL, system->to_second.moduli, n,
                          PRODUCT);
        const uint64_t overflow = system->method == RVMOD_KAWAMURA
                                      ? estimate_overflow(digits, n)
                                      : wrapping_dot(digits, system->redundant_weights + n, n) -
                                            z[2 * n] * system->redundant_second_inverse;
        RVMOD_ASSERT(overflow <= n);
        multiply_channels(z, system->overflow_factors, &overflow, NULL, system->to_first.moduli, n,
                          MULTIPLE);
    }
    extend(z, digits, &system->to_first, n);
}

void rvmod_rns_mul(uint64_t *z, const uint64_t *x, const uint64_t *y,
                   const rvmod_rns_system *system, uint64_t *scratch)
{
    const size_t n = system->channels;
    uint64_t *digits = scratch;
    multiply_channels(digits, x, y, system->product_factors, system->to_first.moduli, n,
                      SCALED_PRODUCT);
    multiply_channels(z + n, x + n, y + n, system->product_factors + n, system->to_second.moduli, n,
                      SCALED_PRODUCT);
    if (system->method == RVMOD_SHENOY_KUMARESAN)
        z[2 * n] = x[2 * n] * y[2 * n] * system->redundant_first_inverse +
                   wrapping_dot(digits, system->redundant_weights, n);
    /* Bajard and Imbert: the quotient may come out a few M too large, which the bounds allow. */
    extend(z + n, digits, &system->to_second, n);
    extend_back(z, system, digits);
}
