/* RSA's input is multiplied by r^e and its output by 1 / r, so that nobody knows or chooses the
 * numbers that meet the primes. A pair costs an inverse, so it is squared for its next uses. */
#include <string.h>
#include <sys/random.h>

#include "rsa.h"

enum { USES_OF_A_PAIR = 32, ENTROPY_WORDS = 32, MOST_DRAWS = 1000 };

size_t rvmod_blinding_scratch_words(const rvmod_rsa *key)
{
    const size_t power =
        (size_t)mpn_sec_powm_itch((mp_size_t)key->words, 64, (mp_size_t)key->words);
    return 4 * key->words + 2 + rvmod_gmp_scratch_words(key->words) + power;
}

void rvmod_rsa_multiply(uint64_t *z, const uint64_t *y, const rvmod_rsa *key, uint64_t *scratch)
{
    const mp_size_t words = (mp_size_t)key->words;
    mpn_sec_mul(scratch, z, words, y, words, scratch + 2 * words);
    mpn_sec_div_r(scratch, 2 * words, key->n, words, scratch + 2 * words);
    memcpy(z, scratch, 8 * key->words);
}

/* Writes a word more than N has, which makes the remainder as good as uniform. */
static bool draw(uint64_t *number, const rvmod_rsa *key, uint64_t *scratch)
{
    const size_t words = key->words + 1;
    for (size_t at = 0; at < words; at += ENTROPY_WORDS)
        if (getentropy(number + at, 8 * (words - at < ENTROPY_WORDS ? words - at : ENTROPY_WORDS)))
            return false;
    mpn_sec_div_r(number, (mp_size_t)words, key->n, (mp_size_t)key->words, scratch);
    return true;
}

/* GMP's quick inverse takes no constant time, so it sees only r s for a second random s. */
static bool invert_masked(rvmod_rsa *key, const uint64_t *r, const uint64_t *s, uint64_t *scratch)
{
    const mp_size_t words = (mp_size_t)key->words;
    memcpy(key->unblind, r, 8 * key->words);
    rvmod_rsa_multiply(key->unblind, s, key, scratch);
    mpz_t inverse, masked, n;
    rvmod_begin_integer(inverse, key->words);
    const bool exists = mpz_invert(inverse, mpz_roinit_n(masked, key->unblind, words),
                                   mpz_roinit_n(n, key->n, words));
    rvmod_write_words(key->unblind, key->words, inverse);
    rvmod_wipe_integer(inverse);
    rvmod_rsa_multiply(key->unblind, s, key, scratch);
    return exists;
}

static rvmod_status renew(rvmod_rsa *key, uint64_t *scratch)
{
    const mp_size_t words = (mp_size_t)key->words;
    uint64_t *r = scratch, *s = r + words + 1, *rest = s + words + 1;
    /* Only a toy key has a fair chance of sharing a factor with r s. */
    for (int tries = 0; tries < MOST_DRAWS && draw(r, key, rest) && draw(s, key, rest); tries++) {
        if (invert_masked(key, r, s, rest)) {
            const mp_bitcnt_t bits = 64 - (mp_bitcnt_t)__builtin_clzll(key->public_exponent);
            mpn_sec_powm(key->blind, r, words, &key->public_exponent, bits, key->n, words, rest);
            key->blinding_uses = USES_OF_A_PAIR;
            return RVMOD_OK;
        }
    }
    return RVMOD_NO_RANDOMNESS;
}

rvmod_status rvmod_rsa_blind(rvmod_rsa *key, uint64_t *number, uint64_t *unblind, uint64_t *scratch)
{
    if (key->blinding_uses > 0) {
        rvmod_rsa_multiply(key->blind, key->blind, key, scratch);
        rvmod_rsa_multiply(key->unblind, key->unblind, key, scratch);
    } else if (renew(key, scratch) != RVMOD_OK) {
        return RVMOD_NO_RANDOMNESS;
    }
    key->blinding_uses--;
    rvmod_rsa_multiply(number, key->blind, key, scratch);
    memcpy(unblind, key->unblind, 8 * key->words);
    return RVMOD_OK;
}
