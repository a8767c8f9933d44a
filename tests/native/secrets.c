/* For Valgrind: runs the arithmetic on values that are marked undefined, so that any branch or
 * address that depends on them is reported. secrets rns|pmns|leak BACKEND, where "leak" shows that
 * one would be. */
#include <stdlib.h>
#include <string.h>
#include <valgrind/memcheck.h>

#include "../../kernels/native/rsa.h"

#define SECRET(array, words) VALGRIND_MAKE_MEM_UNDEFINED(array, 8 * (words))

extern const rvmod_pmns_parameters first, second;

static uint64_t integer[128], x[RVMOD_MOST_LANES * 256], y[256], scratch[1 << 16];

static rvmod_modulus *modulus_of(const rvmod_pmns_parameters *parameters, char **arguments)
{
    rvmod_modulus *modulus = NULL;
    const rvmod_status status =
        strcmp(arguments[1], "pmns") == 0
            ? rvmod_pmns_new(&modulus, parameters, arguments[2])
            : rvmod_rns_new(&modulus, parameters->p, parameters->words, 1, arguments[2]);
    if (status != RVMOD_OK)
        exit(status == RVMOD_BACKEND_UNAVAILABLE ? 77 : 1);
    return modulus;
}

static void compute(const rvmod_modulus *modulus, size_t exponent_bits)
{
    SECRET(integer, 128);
    rvmod_import(x, integer, 32, modulus, scratch);
    rvmod_add(y, x, x, modulus);
    rvmod_mul(y, y, x, modulus, scratch);
    rvmod_sub(y, y, x, modulus);
    rvmod_sqr(y, y, modulus, scratch);
    rvmod_pow(y, y, integer, exponent_bits, modulus, scratch);
    rvmod_export(integer, y, modulus, scratch);
}

static void sign(const rvmod_modulus *const *primes)
{
    rvmod_rsa *key = NULL;
    if (rvmod_rsa_new(&key, primes, 2, 65537) != RVMOD_OK ||
        rvmod_rsa_blind(key, x, y, scratch) != RVMOD_OK)
        exit(1);
    for (size_t i = 0; i < 2; i++) {
        SECRET(key->primes[i].exponent, primes[i]->words);
        SECRET(key->primes[i].coefficient, key->words);
        key->primes[i].bits = 20;
    }
    SECRET(key->blind, key->words);
    SECRET(key->unblind, key->words);
    rvmod_rsa_blind(key, integer, y, scratch);
    rvmod_rsa_compute(key, integer, 1, false, 1);
    rvmod_rsa_compute(key, integer, 3, true, 1);
    rvmod_rsa_multiply(integer, y, key, scratch);
}

/* Longer numbers take another reduction in their lanes. */
static void long_batch(const char *backend)
{
    enum { WORDS = 25, BITS = 6 };
    uint64_t p[WORDS];
    memset(p, 0xff, sizeof p);
    rvmod_modulus *modulus = NULL;
    if (rvmod_rns_new(&modulus, p, WORDS, 0, backend) != RVMOD_OK)
        exit(1);
    const rvmod_power_task tasks[] = {{x, integer, BITS, modulus}, {y, integer, BITS, modulus}};
    SECRET(x, WORDS);
    SECRET(y, WORDS);
    if (rvmod_batch_lanes(modulus) > 1)
        rvmod_group_powers(tasks, 2, scratch);
    rvmod_free(modulus);
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 1;
    const rvmod_modulus *primes[] = {modulus_of(&first, arguments), modulus_of(&second, arguments)};
    compute(primes[0], 20);
    compute(primes[1], 800);
    SECRET(x, sizeof x / 8);
    rvmod_pow_batch(x, x, integer, RVMOD_SHORTEST_BATCHED_EXPONENT, rvmod_batch_lanes(primes[1]),
                    primes[1], scratch);
    if (strcmp(arguments[1], "leak") == 0 && integer[0] % 3 == 0)
        rvmod_reduce(x, y, primes[1], scratch);
    long_batch(arguments[2]);
    sign(primes);
    return 0;
}
