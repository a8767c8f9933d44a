/* z = x + y, or with a multiple of p as `offset`, z = x + offset - y. */
#include "field.h"

#ifdef RVMOD_WORDS

#include RVMOD_WORDS
/* The order matters. */
#include "reduced-sums.h"

RVMOD_SPECIALISED void field_combine(uint64_t *z, const uint64_t *x, const uint64_t *y,
                                     const uint64_t *offset, const field *in)
{
    const size_t n = field_words(in) / 2;
#ifdef RVMOD_GENERATED_WORDS
    const uint64_t *moduli[2] = {in->system, in->system + n};
#else
    const uint64_t *moduli[2] = {in->system.to_first.moduli, in->system.to_second.moduli};
    z[2 * n] = x[2 * n] + (offset == NULL ? y[2 * n] : offset[2 * n] - y[2 * n]);
#endif
    for (size_t j = 0; j < n; j++) {
        uint64_t results[2];
        RVMOD_UNROLLED
        for (size_t base = 0; base < 2; base++) {
            const size_t i = base * n + j;
            const uint64_t m = moduli[base][j], channel = word_channel(m);
            RVMOD_ASSERT(x[i] < m && y[i] < m);
            results[base] =
                word_sum(x[i], offset == NULL ? y[i] : word_difference(offset[i], y[i], m, channel),
                         m, channel);
        }
        z[j] = results[0];
        z[n + j] = results[1];
    }
}

#else

#ifndef FIELD_DIGIT_BITS
#define FIELD_DIGIT_BITS RVMOD_DIGIT_BITS
#endif

RVMOD_SPECIALISED void field_combine(uint64_t *z, const uint64_t *x, const uint64_t *y,
                                     const uint64_t *offset, const field *in)
{
    int64_t sum = 0;
    for (size_t i = 0, words = field_words(in); i < words; i++) {
        sum = (sum >> FIELD_DIGIT_BITS) +
              (int64_t)(x[i] + (offset == NULL ? y[i] : offset[i] - y[i]));
        z[i] = (uint64_t)sum & ((UINT64_C(1) << FIELD_DIGIT_BITS) - 1);
    }
    RVMOD_ASSERT(sum >> FIELD_DIGIT_BITS == 0);
}

#endif

static void field_add(uint64_t *z, const uint64_t *x, const uint64_t *y, const field *in)
{
    field_combine(z, x, y, NULL, in);
}

__attribute__((nonnull)) static void field_sub(uint64_t *z, const uint64_t *x, const uint64_t *y,
                                               const uint64_t *offset, const field *in)
{
    field_combine(z, x, y, offset, in);
}
