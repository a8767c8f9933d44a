/* Montgomery's product and square, and with a second argument a constant-time power, in OpenSSL. */
#include <openssl/bn.h>

#include "witness.h"

static BIGNUM *drawn(size_t count, uint64_t top)
{
    uint64_t words[MOST_WORDS] = {0};
    draw(words, count, top);
    return BN_lebin2bn((const unsigned char *)words, (int)(8 * count), NULL);
}

static void show_number(const BIGNUM *number, size_t count)
{
    uint64_t words[MOST_WORDS];
    BN_bn2lebinpad(number, (unsigned char *)words, (int)(8 * count));
    show(words, count);
}

int main(int count, char **arguments)
{
    const size_t words = words_wanted(count, arguments);
    BIGNUM *p = drawn(words, 1);
    BIGNUM *x = drawn(words, 0);
    BIGNUM *y = drawn(words, 0);
    BIGNUM *exponent = drawn(EXPONENT_WORDS, 1), *z = BN_new();
    BN_CTX *room = BN_CTX_new();
    BN_MONT_CTX *form = BN_MONT_CTX_new();
    BN_MONT_CTX_set(form, p, room);
    TIMED("product", BN_mod_mul_montgomery(x, x, y, form, room));
    show_number(x, words);
    TIMED("square", BN_mod_mul_montgomery(x, x, x, form, room));
    show_number(x, words);
    if (count < 3)
        return 0;
    TIMED_ONCE("power", BN_mod_exp_mont_consttime(z, x, exponent, p, room, form));
    show_number(z, words);
    return 0;
}
