/* For `rvmod bench`: chains of products and RSA powers by GMP, by OpenSSL and by rvmod. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <linux/perf_event.h>
#include <openssl/bn.h>
#include <openssl/crypto.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../rsa.h"

/* GMP exports the reductions that its own powers use, but does not declare them. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
mp_limb_t __gmpn_redc_1(mp_ptr, mp_ptr, mp_srcptr, mp_size_t, mp_limb_t);
mp_limb_t __gmpn_redc_2(mp_ptr, mp_ptr, mp_srcptr, mp_size_t, mp_srcptr);
void __gmpn_redc_n(mp_ptr, mp_ptr, mp_srcptr, mp_size_t, mp_srcptr);
/* NOLINTEND(bugprone-reserved-identifier) */

enum { MOST_WORDS = RVMOD_LARGEST_MODULUS_BITS / 64 };

const char *peer_gmp_version(void) { return gmp_version; }
const char *peer_openssl_version(void) { return OpenSSL_version(OPENSSL_VERSION); }

/* A file that reads as this thread's count of instructions, or -1 where there is no counter. */
int peer_open_counter(void)
{
    struct perf_event_attr wanted = {.type = PERF_TYPE_HARDWARE,
                                     .size = sizeof wanted,
                                     .config = PERF_COUNT_HW_INSTRUCTIONS,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &wanted, 0, -1, -1, 0);
}

/* `inverse` is -1 / p for methods 1 and 2, which take that many words a step, and 1 / p for 0. */
void peer_gmp_chain(uint64_t *z, const uint64_t *y, const uint64_t *p, const uint64_t *inverse,
                    size_t words, size_t method, size_t count)
{
    const mp_size_t n = (mp_size_t)words;
    mp_limb_t product[2 * MOST_WORDS];
    for (; count > 0; count--) {
        mpn_mul_n(product, z, y, n);
        if (method == 0)
            __gmpn_redc_n(z, product, p, n, inverse);
        else if (method == 1 ? __gmpn_redc_1(z, product, p, n, inverse[0])
                             : __gmpn_redc_2(z, product, p, n, inverse))
            mpn_sub_n(z, z, p, n);
    }
}

typedef struct {
    BN_CTX *context;
    BN_MONT_CTX *montgomery;
    BIGNUM *p, *z, *y;
} openssl_state;

static BIGNUM *as_number(const uint64_t *words, size_t count, BIGNUM *into)
{
    return BN_lebin2bn((const unsigned char *)words, (int)(8 * count), into);
}

openssl_state *peer_openssl_new(const uint64_t *p, const uint64_t *y, size_t words)
{
    openssl_state *state = OPENSSL_malloc(sizeof *state);
    *state = (openssl_state){BN_CTX_new(), BN_MONT_CTX_new(), as_number(p, words, NULL), BN_new(),
                             as_number(y, words, NULL)};
    BN_MONT_CTX_set(state->montgomery, state->p, state->context);
    return state;
}

void peer_openssl_free(openssl_state *state)
{
    BN_CTX_free(state->context);
    BN_MONT_CTX_free(state->montgomery);
    BN_free(state->p);
    BN_free(state->z);
    BN_free(state->y);
    OPENSSL_free(state);
}

void peer_openssl_chain(uint64_t *z, openssl_state *state, size_t words, size_t count)
{
    as_number(z, words, state->z);
    for (; count > 0; count--)
        BN_mod_mul_montgomery(state->z, state->z, state->y, state->montgomery, state->context);
    BN_bn2lebinpad(state->z, (unsigned char *)z, (int)(8 * words));
}

void peer_own_chain(uint64_t *z, const uint64_t *y, const rvmod_modulus *modulus, uint64_t *scratch,
                    rvmod_team *team, size_t count)
{
    for (; count > 0 && team != NULL; count--)
        rvmod_team_mul(z, z, y, team);
    for (; count > 0; count--)
        rvmod_mul(z, z, y, modulus, scratch);
}

static void gmp_power(rvmod_rsa_prime *prime, const uint64_t *message, size_t words)
{
    mpn_sec_powm(prime->result, message, (mp_size_t)words, prime->exponent, prime->bits,
                 prime->modulus->p, (mp_size_t)prime->modulus->words, prime->peer);
}

static void openssl_power(rvmod_rsa_prime *prime, const uint64_t *message, size_t words)
{
    openssl_state *state = prime->peer;
    BN_mod(state->z, as_number(message, words, state->z), state->p, state->context);
    BN_mod_exp_mont_consttime(state->z, state->z, state->y, state->p, state->context,
                              state->montgomery);
    BN_bn2lebinpad(state->z, (unsigned char *)prime->result, (int)(8 * prime->modulus->words));
}

/* The key keeps its threads, its recombination and its check, so only the powers differ. */
void peer_use_gmp(rvmod_rsa *key)
{
    key->power = gmp_power;
    for (rvmod_rsa_prime *prime = key->primes; prime != key->primes + key->count; prime++)
        prime->peer = rvmod_reserve(&key->blocks,
                                    (size_t)mpn_sec_powm_itch((mp_size_t)key->words, prime->bits,
                                                              (mp_size_t)prime->modulus->words));
}

/* `states` has one for each prime, whose y is that prime's exponent. */
void peer_use_openssl(rvmod_rsa *key, openssl_state *const *states)
{
    key->power = openssl_power;
    for (size_t i = 0; i < key->count; i++)
        key->primes[i].peer = states[i];
}
