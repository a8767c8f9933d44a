/* Montgomery's product and square, and with a second argument a constant-time power, with GMP. */
#include <gmp.h>

#include "witness.h"

/* GMP exports its reductions, but declares them only in its own sources. */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
mp_limb_t __gmpn_redc_1(mp_ptr, mp_ptr, mp_srcptr, mp_size_t, mp_limb_t);
void __gmpn_redc_n(mp_ptr, mp_ptr, mp_srcptr, mp_size_t, mp_srcptr);
void __gmpn_binvert(mp_ptr, mp_srcptr, mp_size_t, mp_ptr);
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

/* Where reducing by whole products overtakes reducing a word at a time, on the default machine. */
#ifndef WHOLE_FROM_WORDS
#define WHOLE_FROM_WORDS 48
#endif

static mp_limb_t p[MOST_WORDS], inverse[MOST_WORDS], room[64 * MOST_WORDS];

/* z = x y / R mod p. This is GMP's quickest way, which does not take constant time. */
static void product(mp_limb_t *z, const mp_limb_t *x, const mp_limb_t *y, mp_size_t n)
{
    if (x == y)
        mpn_sqr(room, x, n);
    else
        mpn_mul_n(room, x, y, n);
    if (n >= WHOLE_FROM_WORDS)
        __gmpn_redc_n(z, room, p, n, inverse);
    else if (__gmpn_redc_1(z, room, p, n, -inverse[0]) || mpn_cmp(z, p, n) >= 0)
        mpn_sub_n(z, z, p, n);
}

int main(int count, char **arguments)
{
    static mp_limb_t x[MOST_WORDS], y[MOST_WORDS], z[MOST_WORDS], exponent[EXPONENT_WORDS];
    const size_t words = words_wanted(count, arguments), exponent_bits = 8 * sizeof exponent;
    const mp_size_t n = (mp_size_t)words;
    draw(p, words, 1);
    draw(x, words, 0);
    draw(y, words, 0);
    draw(exponent, EXPONENT_WORDS, 1);
    __gmpn_binvert(inverse, p, n, room);
    TIMED("product", product(x, x, y, n));
    show(x, words);
    TIMED("square", product(x, x, x, n));
    show(x, words);
    if (count < 3)
        return 0;
    if ((size_t)mpn_sec_powm_itch(n, exponent_bits, n) > sizeof room / sizeof *room)
        return 1;
    TIMED_ONCE("power", mpn_sec_powm(z, x, n, exponent, exponent_bits, p, n, room));
    show(z, words);
    return 0;
}
