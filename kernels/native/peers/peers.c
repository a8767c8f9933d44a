/* For `rvmod bench`: chains of products and RSA powers by GMP, by OpenSSL and by rvmod.
 * A chain with no y squares. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <openssl/bn.h>
#include <openssl/crypto.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../floats.h"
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

const char *peer_gmp_file(void)
{
    Dl_info found = {0};
    dladdr(gmp_version, &found);
    return found.dli_fname;
}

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
        if (y == NULL)
            mpn_sqr(product, z, n);
        else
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

void peer_openssl_chain(uint64_t *z, const uint64_t *y, openssl_state *state, size_t words,
                        size_t count)
{
    as_number(z, words, state->z);
    const BIGNUM *factor = y == NULL ? state->z : as_number(y, words, state->y);
    for (; count > 0; count--)
        BN_mod_mul_montgomery(state->z, state->z, factor, state->montgomery, state->context);
    BN_bn2lebinpad(state->z, (unsigned char *)z, (int)(8 * words));
}

void peer_own_chain(uint64_t *z, const uint64_t *y, const rvmod_modulus *modulus, uint64_t *scratch,
                    rvmod_team *team, size_t count)
{
#if defined(__x86_64__)
    /* The dearer case: a caller that has never rounded, whose flags each product must restore. */
    _MM_SET_EXCEPTION_STATE(0);
#endif
    for (; count > 0 && team != NULL; count--)
        rvmod_team_mul(z, z, y, team);
    for (; count > 0 && y != NULL; count--)
        rvmod_mul(z, z, y, modulus, scratch);
    for (; count > 0; count--)
        rvmod_sqr(z, z, modulus, scratch);
}

void peer_gmp_powers(const rvmod_power_task *task, size_t count, void *state, size_t prime)
{
    (void)count, (void)state, (void)prime;
    const mp_size_t words = (mp_size_t)task->modulus->words;
    rvmod_block *blocks = NULL;
    uint64_t *result =
        rvmod_reserve(&blocks, (size_t)(words + mpn_sec_powm_itch(words, task->bits, words)));
    mpn_sec_powm(result, task->value, words, task->exponent, task->bits, task->modulus->p, words,
                 result + words);
    mpn_copyi(task->value, result, words);
    rvmod_release(blocks);
}

static BIGNUM *base_of(const rvmod_power_task *task, const openssl_state *own)
{
    return as_number(task->value, task->modulus->words, own->z);
}

static void take_result(const rvmod_power_task *task, const openssl_state *own)
{
    BN_bn2lebinpad(own->z, (unsigned char *)task->value, (int)(8 * task->modulus->words));
}

/* `states` has one for each prime, whose y is that prime's exponent. */
void peer_openssl_powers(const rvmod_power_task *task, size_t count, void *states, size_t prime)
{
    (void)count;
    const openssl_state *own = ((openssl_state **)states)[prime];
    BN_mod_exp_mont_consttime(own->z, base_of(task, own), own->y, own->p, own->context,
                              own->montgomery);
    take_result(task, own);
}

#if OPENSSL_VERSION_NUMBER >= 0x30000000
/* Two powers at once. This is OpenSSL's own way to IFMA, for some sizes. */
void peer_openssl_x2_powers(const rvmod_power_task *tasks, size_t count, void *states, size_t prime)
{
    (void)count;
    const openssl_state *a = ((openssl_state **)states)[prime];
    const openssl_state *b = ((openssl_state **)states)[prime + 1];
    BN_mod_exp_mont_consttime_x2(a->z, base_of(tasks, a), a->y, a->p, a->montgomery, b->z,
                                 base_of(tasks + 1, b), b->y, b->p, b->montgomery, a->context);
    take_result(tasks, a);
    take_result(tasks + 1, b);
}
#endif

/* The key keeps its blinding, threads, recombination and check, so only the powers differ. */
void peer_use(rvmod_rsa *key, size_t together, rvmod_peer_powers *powers, void *state)
{
    key->peer = (rvmod_rsa_peer){together, powers, state};
}
