/* A constant-time inverse modulo P-256's prime: GMP's, or with DIVSTEPS libsecp256k1's. */
#include <gmp.h>

#include "witness.h"

enum { WORDS = 4 };

static const mp_limb_t p[WORDS] = {0xffffffffffffffff, 0xffffffff, 0, 0xffffffff00000001};

#ifdef DIVSTEPS

enum { DIGITS = 5, DIGIT_BITS = 62 };

/* As libsecp256k1 0.5 lays it out. The function is not part of its interface. */
typedef struct {
    uint64_t digits[DIGITS];
    uint64_t inverse; /* of the modulus, modulo 2^62 */
} modulus;

void secp256k1_modinv64(uint64_t *x, const modulus *in);

static void to_digits(uint64_t *digits, const mp_limb_t *words)
{
    mpz_t view;
    mpz_export(digits, NULL, -1, 8, 0, 64 - DIGIT_BITS, mpz_roinit_n(view, words, WORDS));
}

static void invert(mp_limb_t *x)
{
    modulus in = {{0}, (UINT64_C(1) << DIGIT_BITS) - 1};
    uint64_t digits[DIGITS] = {0};
    to_digits(in.digits, p);
    to_digits(digits, x);
    secp256k1_modinv64(digits, &in);
    TIMED("inverse", secp256k1_modinv64(digits, &in));
    mpz_t result;
    mpz_init(result);
    mpz_import(result, DIGITS, -1, 8, 0, 64 - DIGIT_BITS, digits);
    mpz_export(x, NULL, -1, 8, 0, 0, result);
}

#else

static void invert(mp_limb_t *x)
{
    mp_limb_t copy[WORDS], room[4 * WORDS];
    mpn_copyi(copy, x, WORDS);
    mpn_sec_invert(x, copy, p, WORDS, (size_t)2 * 64 * WORDS, room);
    TIMED("inverse", mpn_copyi(copy, x, WORDS);
          mpn_sec_invert(x, copy, p, WORDS, (size_t)2 * 64 * WORDS, room));
}

#endif

/* The inversions are odd in number. */
int main(void)
{
    mp_limb_t x[WORDS];
    draw(x, WORDS, 0);
    invert(x);
    show(x, WORDS);
    return 0;
}
