#include <rvmod/fixed_window.h>

#include "modulus.h"

typedef struct {
    const rvmod_modulus *modulus;
    uint64_t *scratch;
} setting;

static void multiply(uint64_t *z, const uint64_t *x, const uint64_t *y, const void *context)
{
    const setting *in = context;
    in->modulus->mul(z, x, y, in->modulus->tables, in->scratch);
}

static void square(uint64_t *z, const uint64_t *x, const void *context)
{
    const setting *in = context;
    in->modulus->sqr(z, x, x, in->modulus->tables, in->scratch);
}

RVMOD_SPECIALISED void power(uint64_t *z, const uint64_t *x, const uint64_t *exponent, size_t bits,
                             const rvmod_modulus *modulus, uint64_t *scratch)
{
    const setting in = {modulus, scratch + RVMOD_POWER_VALUES * modulus->value_words};
    const rvmod_group group = {modulus->value_words, modulus->one, &in, multiply, square};
    rvmod_fixed_window_power(z, x, exponent, bits, &group, scratch);
}

#if defined(__x86_64__)
/* The same source, so that the table is read with the wider registers. */
__attribute__((target("avx2"))) static void wide_power(uint64_t *z, const uint64_t *x,
                                                       const uint64_t *exponent, size_t bits,
                                                       const rvmod_modulus *modulus,
                                                       uint64_t *scratch)
{
    power(z, x, exponent, bits, modulus, scratch);
}
#endif

void rvmod_pow(uint64_t *z, const uint64_t *x, const uint64_t *exponent, size_t bits,
               const rvmod_modulus *modulus, uint64_t *scratch)
{
#if defined(__x86_64__)
    if (modulus->is_vector && __builtin_cpu_supports("avx2")) {
        wide_power(z, x, exponent, bits, modulus, scratch);
        return;
    }
#endif
    power(z, x, exponent, bits, modulus, scratch);
}
