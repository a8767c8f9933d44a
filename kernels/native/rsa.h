/* The inside of an RSA key. The benchmark puts other libraries' powers in place of ours. */
#ifndef RVMOD_RSA_INSIDE_H
#define RVMOD_RSA_INSIDE_H

#include <rvmod/rsa.h>

#include "batch/backend.h"

typedef struct {
    const rvmod_modulus *modulus;
    size_t bits;
    uint64_t *exponent;
    uint64_t *coefficient; /* 1 modulo this prime and 0 modulo the others */
} rvmod_rsa_prime;

/* Another library's powers, `together` primes at a time. */
typedef void rvmod_peer_powers(const rvmod_power_task *tasks, size_t count, void *state,
                               size_t first_prime);
typedef struct {
    size_t together;
    rvmod_peer_powers *powers;
    void *state;
} rvmod_rsa_peer;

struct rvmod_rsa {
    rvmod_block *blocks;
    rvmod_rsa_prime *primes;
    size_t count, words, task_scratch_words;
    uint64_t public_exponent;
    uint64_t *n;
    uint64_t *blind, *unblind; /* r^e and 1 / r */
    unsigned blinding_uses;    /* that are left */
    rvmod_rsa_peer peer;
};

#pragma GCC visibility push(hidden)

/* Raises `count` numbers to the private exponent, in place. Nothing is checked. */
void rvmod_rsa_compute(const rvmod_rsa *key, uint64_t *numbers, size_t count, bool may_use_lanes,
                       unsigned threads);

/* Multiplies the number by r^e, and writes 1 / r, for an r that no other call has had. */
rvmod_status rvmod_rsa_blind(rvmod_rsa *key, uint64_t *number, uint64_t *unblind,
                             uint64_t *scratch);
/* z = z y mod N. */
void rvmod_rsa_multiply(uint64_t *z, const uint64_t *y, const rvmod_rsa *key, uint64_t *scratch);
/* For those two. */
size_t rvmod_blinding_scratch_words(const rvmod_rsa *key);

#pragma GCC visibility pop

#endif
