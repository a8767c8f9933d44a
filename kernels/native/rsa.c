#include "rsa.h"

#include <pthread.h>
#include <string.h>

static bool prepare_prime(rvmod_rsa *key, rvmod_rsa_prime *prime, const mpz_t n)
{
    const rvmod_modulus *modulus = prime->modulus;
    mpz_t p, exponent, order, cofactor, coefficient;
    mpz_roinit_n(p, modulus->p, (mp_size_t)modulus->words);
    const mpz_ptr secrets[] = {exponent, order, cofactor, coefficient};
    for (size_t i = 0; i < 4; i++)
        rvmod_begin_integer(secrets[i], key->words);
    mpz_set_ui(exponent, key->public_exponent);
    mpz_sub_ui(order, p, 1);
    mpz_divexact(cofactor, n, p);
    const bool is_valid =
        mpz_invert(exponent, exponent, order) && mpz_invert(coefficient, cofactor, p);
    mpz_mul(coefficient, coefficient, cofactor);

    prime->bits = mpz_sizeinbase(p, 2);
    prime->exponent = rvmod_reserve(&key->blocks, modulus->words);
    prime->coefficient = rvmod_reserve(&key->blocks, key->words);
    rvmod_write_words(prime->exponent, modulus->words, exponent);
    rvmod_write_words(prime->coefficient, key->words, coefficient);
    for (size_t i = 0; i < 4; i++)
        rvmod_wipe_integer(secrets[i]);
    return is_valid;
}

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

/* Lanes may join any prime's back end with the longest prime. */
static size_t task_scratch_words(const rvmod_modulus *const *primes, size_t count)
{
    size_t longest = 0, words = 0;
    for (size_t i = 0; i < count; i++)
        longest = larger(longest, primes[i]->words);
    for (size_t i = 0; i < count; i++) {
        words = larger(words, rvmod_batch_scratch_words(primes[i]));
        if (primes[i]->batches != NULL)
            words = larger(words, primes[i]->batches->scratch_words(longest));
    }
    return words;
}

rvmod_status rvmod_rsa_new(rvmod_rsa **made, const rvmod_modulus *const *primes, size_t count,
                           uint64_t public_exponent)
{
    if (count < 2)
        return RVMOD_BAD_KEY;
    size_t room = 0;
    for (size_t i = 0; i < count; i++)
        room += primes[i]->words;
    mpz_t n, p;
    rvmod_begin_integer(n, room);
    mpz_set_ui(n, 1);
    for (size_t i = 0; i < count; i++)
        mpz_mul(n, n, mpz_roinit_n(p, primes[i]->p, (mp_size_t)primes[i]->words));
    const size_t words = mpz_size(n);
    rvmod_block *blocks = NULL;
    rvmod_rsa *key = (rvmod_rsa *)rvmod_reserve(&blocks, sizeof *key / 8);
    *key = (rvmod_rsa){.blocks = blocks,
                       .count = count,
                       .words = words,
                       .task_scratch_words = task_scratch_words(primes, count),
                       .public_exponent = public_exponent};
    key->primes = (rvmod_rsa_prime *)rvmod_reserve(&key->blocks, count * sizeof *key->primes / 8);
    key->n = rvmod_reserve(&key->blocks, words);
    key->blind = rvmod_reserve(&key->blocks, words);
    key->unblind = rvmod_reserve(&key->blocks, words);
    rvmod_write_words(key->n, words, n);
    bool is_valid = true;
    for (size_t i = 0; i < count && is_valid; i++) {
        key->primes[i].modulus = primes[i];
        is_valid = prepare_prime(key, &key->primes[i], n);
    }
    rvmod_wipe_integer(n);
    rvmod_wipe_stack();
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

/* One thread's part of the powers: every `step`th group. */
typedef struct {
    const rvmod_rsa *key;
    const rvmod_power_task *tasks;
    size_t count, first, step;
    bool may_use_lanes, is_started;
    pthread_t thread;
} share;

static size_t group_at(const share *own, size_t at)
{
    if (own->key->peer.powers != NULL)
        return own->key->peer.together;
    return own->may_use_lanes ? rvmod_next_group(own->tasks[at].modulus, own->count - at) : 1;
}

static void *take_powers(void *argument)
{
    const share *own = argument;
    const rvmod_rsa *key = own->key;
    rvmod_block *blocks = NULL;
    uint64_t *scratch = rvmod_reserve(&blocks, key->task_scratch_words);
    for (size_t at = 0, turn = 0; at < own->count; at += group_at(own, at), turn++) {
        if (turn % own->step != own->first)
            continue;
        if (key->peer.powers != NULL)
            key->peer.powers(own->tasks + at, group_at(own, at), key->peer.state, at % key->count);
        else
            rvmod_group_powers(own->tasks + at, group_at(own, at), scratch);
    }
    rvmod_release(blocks);
    rvmod_wipe_stack();
    return NULL;
}

static void share_out(share whole, unsigned threads)
{
    size_t count = 0;
    for (size_t at = 0; at < whole.count && count < threads; at += group_at(&whole, at))
        count++;
    share shares[RVMOD_MOST_THREADS];
    for (size_t i = 0; i < count; i++) {
        shares[i] = whole;
        shares[i].first = i;
        shares[i].step = count;
        shares[i].is_started =
            i > 0 && pthread_create(&shares[i].thread, NULL, take_powers, &shares[i]) == 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (shares[i].is_started)
            pthread_join(shares[i].thread, NULL);
        else
            take_powers(&shares[i]);
    }
}

static void recombine(uint64_t *number, const rvmod_power_task *tasks, const rvmod_rsa *key,
                      uint64_t *scratch)
{
    const mp_size_t words = (mp_size_t)key->words;
    mp_size_t length = 0;
    for (size_t i = 0; i < key->count; i++)
        length = (mp_size_t)larger((size_t)length, key->words + tasks[i].modulus->words + 1);
    uint64_t *sum = scratch, *term = sum + length, *rest = term + length;
    mpn_zero(sum, length);
    for (size_t i = 0; i < key->count; i++) {
        mpn_zero(term, length);
        mpn_sec_mul(term, key->primes[i].coefficient, words, tasks[i].value,
                    (mp_size_t)tasks[i].modulus->words, rest);
        mpn_cnd_add_n(1, sum, sum, term, length);
    }
    mpn_sec_div_r(sum, length, key->n, words, rest);
    memcpy(number, sum, 8 * key->words);
}

void rvmod_rsa_compute(const rvmod_rsa *key, uint64_t *numbers, size_t count, bool may_use_lanes,
                       unsigned threads)
{
    const size_t words = key->words, powers = count * key->count;
    rvmod_block *blocks = NULL;
    uint64_t *scratch = rvmod_reserve(&blocks, 4 * words + 2 + rvmod_gmp_scratch_words(words));
    rvmod_power_task *tasks = (void *)rvmod_reserve(&blocks, powers * sizeof *tasks / 8);
    for (size_t i = 0; i < powers; i++) {
        const rvmod_rsa_prime *prime = &key->primes[i % key->count];
        const rvmod_modulus *modulus = prime->modulus;
        tasks[i] = (rvmod_power_task){rvmod_reserve(&blocks, modulus->words), prime->exponent,
                                      prime->bits, modulus};
        memcpy(scratch, numbers + i / key->count * words, 8 * words);
        mpn_sec_div_r(scratch, (mp_size_t)words, modulus->p, (mp_size_t)modulus->words,
                      scratch + words);
        memcpy(tasks[i].value, scratch, 8 * modulus->words);
    }
    share_out((share){.key = key, .tasks = tasks, .count = powers, .may_use_lanes = may_use_lanes},
              threads);
    for (size_t i = 0; i < count; i++)
        recombine(numbers + i * words, tasks + i * key->count, key, scratch);
    rvmod_release(blocks);
}

/* A fault in one prime's power would give away the others, so nothing unchecked may leave. */
static bool is_accepted(const rvmod_rsa *key, const uint64_t *result, const uint64_t *message)
{
    const mp_size_t words = (mp_size_t)key->words;
    mpz_t n, signature, expected, recovered;
    rvmod_begin_integer(recovered, key->words);
    mpz_powm_ui(recovered, mpz_roinit_n(signature, result, words), key->public_exponent,
                mpz_roinit_n(n, key->n, words));
    const bool is_equal = mpz_cmp(recovered, mpz_roinit_n(expected, message, words)) == 0;
    rvmod_wipe_integer(recovered);
    return is_equal;
}

static rvmod_status sign(uint64_t *signatures, const uint64_t *messages, size_t count,
                         rvmod_rsa *key, bool may_use_lanes, unsigned threads)
{
    const size_t words = key->words, total = count * words;
    rvmod_status status = RVMOD_OK;
    if (threads < 1 || threads > RVMOD_MOST_THREADS)
        status = RVMOD_THREADS_UNAVAILABLE;
    for (size_t at = 0; at < total; at += words)
        if (mpn_cmp(messages + at, key->n, (mp_size_t)words) >= 0)
            status = RVMOD_MESSAGE_TOO_LARGE;

    rvmod_block *blocks = NULL;
    uint64_t *numbers = rvmod_reserve(&blocks, total), *unblind = rvmod_reserve(&blocks, total);
    uint64_t *scratch = rvmod_reserve(&blocks, rvmod_blinding_scratch_words(key));
    for (size_t at = 0; at < total && status == RVMOD_OK; at += words)
        status = rvmod_rsa_blind(key, memcpy(numbers + at, messages + at, 8 * words), unblind + at,
                                 scratch);
    if (status == RVMOD_OK)
        rvmod_rsa_compute(key, numbers, count, may_use_lanes, threads);
    for (size_t at = 0; at < total && status == RVMOD_OK; at += words) {
        rvmod_rsa_multiply(numbers + at, unblind + at, key, scratch);
        status = is_accepted(key, numbers + at, messages + at) ? RVMOD_OK : RVMOD_CHECK_FAILED;
    }
    /* The fault may have been in the blinding. */
    if (status == RVMOD_CHECK_FAILED)
        key->blinding_uses = 0;
    for (size_t at = 0; at < total; at++)
        signatures[at] = status == RVMOD_OK ? numbers[at] : 0;
    rvmod_release(blocks);
    rvmod_wipe_stack();
    return status;
}

rvmod_status rvmod_rsa_sign(uint64_t *signature, const uint64_t *message, rvmod_rsa *key,
                            unsigned threads)
{
    return sign(signature, message, 1, key, false, threads);
}

rvmod_status rvmod_rsa_sign_batch(uint64_t *signatures, const uint64_t *messages, size_t count,
                                  rvmod_rsa *key, unsigned threads)
{
    return sign(signatures, messages, count, key, true, threads);
}
