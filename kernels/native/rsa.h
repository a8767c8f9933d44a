/* The inside of an RSA key. The benchmark puts other libraries' powers in place of ours. */
#ifndef RVMOD_RSA_INSIDE_H
#define RVMOD_RSA_INSIDE_H

#include <rvmod/rsa.h>

#include "modulus.h"

typedef struct rvmod_rsa_prime rvmod_rsa_prime;

/* prime->result = message to the prime's exponent, modulo that prime. */
typedef void rvmod_rsa_power(rvmod_rsa_prime *prime, const uint64_t *message, size_t words);

struct rvmod_rsa_prime {
    const rvmod_modulus *modulus;
    size_t bits;
    uint64_t *exponent, *result, *value, *scratch;
    uint64_t *coefficient; /* 1 modulo this prime and 0 modulo the others */
    void *peer;
};

struct rvmod_rsa {
    rvmod_block *blocks;
    rvmod_rsa_power *power;
    rvmod_rsa_prime *primes;
    size_t count, words;
    uint64_t public_exponent;
    uint64_t *n, *sum, *term, *scratch;
};

/* Leaves the unchecked signature at the start of key->sum. */
__attribute__((visibility("hidden"))) void
rvmod_rsa_compute(rvmod_rsa *key, const uint64_t *message, unsigned threads);

#endif
