/* For Valgrind: runs the arithmetic on values that are marked undefined, so that any branch or
 * address that depends on them is reported. secrets BACKEND, where "leak" shows that one would be.
 */
#include <string.h>
#include <valgrind/memcheck.h>

#include "../../kernels/native/rsa.h"

#define SECRET(array, words) VALGRIND_MAKE_MEM_UNDEFINED(array, 8 * (words))

extern const rvmod_pmns_parameters first, second;

static rvmod_modulus *modulus_of(const rvmod_pmns_parameters *parameters, const char *backend)
{
    rvmod_modulus *modulus = NULL;
    if (strcmp(backend, "pmns") == 0)
        rvmod_pmns_new(&modulus, parameters, "scalar");
    else
        rvmod_rns_new(&modulus, parameters->p, parameters->words, 1,
                      strcmp(backend, "leak") == 0 ? "scalar" : backend);
    return modulus;
}

int main(int count, char **arguments)
{
    static uint64_t integer[32], x[256], y[256], scratch[16384];
    const rvmod_modulus *primes[] = {modulus_of(&first, arguments[count - 1]),
                                     modulus_of(&second, arguments[count - 1])};
    if (primes[0] == NULL || primes[1] == NULL)
        return 77;
    for (size_t i = 0; i < 2; i++) {
        const rvmod_modulus *modulus = primes[i];
        SECRET(integer, 32);
        rvmod_import(x, integer, 32, modulus, scratch);
        rvmod_add(y, x, x, modulus);
        rvmod_mul(y, y, x, modulus, scratch);
        rvmod_sub(y, y, x, modulus);
        rvmod_sqr(y, y, modulus, scratch);
        rvmod_pow(y, y, integer, i == 0 ? 100 : 800, modulus, scratch);
        rvmod_export(integer, y, modulus, scratch);
    }
    if (strcmp(arguments[count - 1], "leak") == 0 && integer[0] % 3 == 0)
        rvmod_reduce(x, y, primes[1], scratch);

    rvmod_rsa *key = NULL;
    if (rvmod_rsa_new(&key, primes, 2, 65537) != RVMOD_OK)
        return 1;
    for (size_t i = 0; i < 2; i++) {
        SECRET(key->primes[i].exponent, primes[i]->words);
        SECRET(key->primes[i].coefficient, key->words);
    }
    rvmod_rsa_compute(key, integer, 1);
    return 0;
}
