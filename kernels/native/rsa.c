#include "rsa.h"

#include <pthread.h>
#include <string.h>

static void own_power(rvmod_rsa_prime *prime, const uint64_t *message, size_t words)
{
    rvmod_import(prime->value, message, words, prime->modulus, prime->scratch);
    rvmod_pow(prime->value, prime->value, prime->exponent, prime->bits, prime->modulus,
              prime->scratch);
    rvmod_export(prime->result, prime->value, prime->modulus, prime->scratch);
}

static bool prepare_prime(rvmod_rsa *key, rvmod_rsa_prime *prime, const mpz_t n)
{
    const rvmod_modulus *modulus = prime->modulus;
    mpz_t p, exponent, order, cofactor, coefficient;
    mpz_roinit_n(p, modulus->p, (mp_size_t)modulus->words);
    mpz_inits(order, cofactor, coefficient, NULL);
    mpz_init_set_ui(exponent, key->public_exponent);
    mpz_sub_ui(order, p, 1);
    mpz_divexact(cofactor, n, p);
    const bool is_valid =
        mpz_invert(exponent, exponent, order) && mpz_invert(coefficient, cofactor, p);
    mpz_mul(coefficient, coefficient, cofactor);

    prime->bits = mpz_sizeinbase(p, 2);
    prime->exponent = rvmod_reserve(&key->blocks, modulus->words);
    prime->coefficient = rvmod_reserve(&key->blocks, key->words);
    prime->result = rvmod_reserve(&key->blocks, modulus->words);
    prime->value = rvmod_reserve(&key->blocks, modulus->value_words);
    prime->scratch = rvmod_reserve(&key->blocks, rvmod_scratch_words(modulus));
    rvmod_write_words(prime->exponent, modulus->words, exponent);
    rvmod_write_words(prime->coefficient, key->words, coefficient);
    rvmod_wipe_integer(exponent);
    rvmod_wipe_integer(order);
    rvmod_wipe_integer(cofactor);
    rvmod_wipe_integer(coefficient);
    return is_valid;
}

rvmod_status rvmod_rsa_new(rvmod_rsa **made, const rvmod_modulus *const *primes, size_t count,
                           uint64_t public_exponent)
{
    if (count < 2)
        return RVMOD_BAD_KEY;
    mpz_t n, p;
    mpz_init_set_ui(n, 1);
    for (size_t i = 0; i < count; i++)
        mpz_mul(n, n, mpz_roinit_n(p, primes[i]->p, (mp_size_t)primes[i]->words));
    const size_t words = mpz_size(n);
    rvmod_block *blocks = NULL;
    rvmod_rsa *key = (rvmod_rsa *)rvmod_reserve(&blocks, sizeof *key / 8);
    *key = (rvmod_rsa){.blocks = blocks,
                       .power = own_power,
                       .count = count,
                       .words = words,
                       .public_exponent = public_exponent};
    key->primes = (rvmod_rsa_prime *)rvmod_reserve(&key->blocks, count * sizeof *key->primes / 8);
    key->n = rvmod_reserve(&key->blocks, words);
    key->sum = rvmod_reserve(&key->blocks, 2 * words + 1);
    key->term = rvmod_reserve(&key->blocks, 2 * words + 1);
    key->scratch = rvmod_reserve(&key->blocks, rvmod_gmp_scratch_words(words));
    rvmod_write_words(key->n, words, n);
    bool is_valid = true;
    for (size_t i = 0; i < count && is_valid; i++) {
        key->primes[i].modulus = primes[i];
        is_valid = prepare_prime(key, &key->primes[i], n);
    }
    mpz_clear(n);
    if (!is_valid) {
        rvmod_rsa_free(key);
        return RVMOD_BAD_KEY;
    }
    *made = key;
    return RVMOD_OK;
}

void rvmod_rsa_free(rvmod_rsa *key)
{
    if (key != NULL)
        rvmod_release(key->blocks);
}

size_t rvmod_rsa_words(const rvmod_rsa *key) { return key->words; }

typedef struct {
    rvmod_rsa *key;
    const uint64_t *message;
    size_t first, step;
    pthread_t thread;
    bool is_started;
} share;

static void *take_powers(void *argument)
{
    const share *own = argument;
    for (size_t i = own->first; i < own->key->count; i += own->step)
        own->key->power(&own->key->primes[i], own->message, own->key->words);
    return NULL;
}

static void recombine(rvmod_rsa *key)
{
    const mp_size_t words = (mp_size_t)key->words;
    mp_size_t length = 0;
    for (size_t i = 0; i < key->count; i++)
        if (words + (mp_size_t)key->primes[i].modulus->words >= length)
            length = words + (mp_size_t)key->primes[i].modulus->words + 1;
    mpn_zero(key->sum, length);
    for (size_t i = 0; i < key->count; i++) {
        const rvmod_rsa_prime *prime = &key->primes[i];
        mpn_zero(key->term, length);
        mpn_sec_mul(key->term, prime->coefficient, words, prime->result,
                    (mp_size_t)prime->modulus->words, key->scratch);
        mpn_cnd_add_n(1, key->sum, key->sum, key->term, length);
    }
    mpn_sec_div_r(key->sum, length, key->n, words, key->scratch);
}

void rvmod_rsa_compute(rvmod_rsa *key, const uint64_t *message, unsigned threads)
{
    const size_t count = threads < key->count ? threads : key->count;
    share shares[RVMOD_MOST_THREADS];
    for (size_t i = 0; i < count; i++) {
        shares[i] = (share){.key = key, .message = message, .first = i, .step = count};
        shares[i].is_started =
            i > 0 && pthread_create(&shares[i].thread, NULL, take_powers, &shares[i]) == 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (shares[i].is_started)
            pthread_join(shares[i].thread, NULL);
        else
            take_powers(&shares[i]);
    }
    recombine(key);
}

/* A fault in one prime's power would give away the others, so nothing unchecked may leave. */
static bool is_accepted(const rvmod_rsa *key, const uint64_t *message)
{
    const mp_size_t words = (mp_size_t)key->words;
    mpz_t n, signature, expected, recovered;
    mpz_init(recovered);
    mpz_powm_ui(recovered, mpz_roinit_n(signature, key->sum, words), key->public_exponent,
                mpz_roinit_n(n, key->n, words));
    const bool is_equal = mpz_cmp(recovered, mpz_roinit_n(expected, message, words)) == 0;
    rvmod_wipe_integer(recovered);
    return is_equal;
}

rvmod_status rvmod_rsa_sign(uint64_t *signature, const uint64_t *message, rvmod_rsa *key,
                            unsigned threads)
{
    rvmod_status status = RVMOD_THREADS_UNAVAILABLE;
    if (mpn_cmp(message, key->n, (mp_size_t)key->words) >= 0) {
        status = RVMOD_MESSAGE_TOO_LARGE;
    } else if (threads >= 1 && threads <= RVMOD_MOST_THREADS) {
        rvmod_rsa_compute(key, message, threads);
        status = is_accepted(key, message) ? RVMOD_OK : RVMOD_CHECK_FAILED;
    }
    if (status != RVMOD_OK)
        memset(key->sum, 0, 8 * key->words);
    memcpy(signature, key->sum, 8 * key->words);
    return status;
}
