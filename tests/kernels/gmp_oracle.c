#include <gmp.h>

/* Whether z = x (y / radix)^rounds modulo p. The numbers are in hexadecimal. */
int is_chain_result(const char *const numbers[5], unsigned long rounds)
{
    mpz_t z, x, y, radix, p;
    mpz_init_set_str(z, numbers[0], 16);
    mpz_init_set_str(x, numbers[1], 16);
    mpz_init_set_str(y, numbers[2], 16);
    mpz_init_set_str(radix, numbers[3], 16);
    mpz_init_set_str(p, numbers[4], 16);
    mpz_invert(radix, radix, p);
    mpz_mul(y, y, radix);
    mpz_powm_ui(y, y, rounds, p);
    mpz_mul(x, x, y);
    const int is_right = mpz_congruent_p(z, x, p) != 0;
    mpz_clears(z, x, y, radix, p, NULL);
    return is_right;
}
