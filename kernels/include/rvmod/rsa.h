/* The RSA private operation by the Chinese remainder theorem, with any number of primes.
 * This is research code: it has no padding, and its set-up is not constant-time. It blinds each
 * message, and wipes the memory and the stack that it used. Signing allocates. */
#ifndef RVMOD_RSA_H
#define RVMOD_RSA_H

#include <rvmod/native.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rvmod_rsa rvmod_rsa;

/* The key with these distinct primes and this public exponent. The primes must outlive it. */
rvmod_status rvmod_rsa_new(rvmod_rsa **made, const rvmod_modulus *const *primes, size_t count,
                           uint64_t public_exponent);
void rvmod_rsa_free(rvmod_rsa *key);

/* The length of the public modulus, and so of a message and of a signature. */
size_t rvmod_rsa_words(const rvmod_rsa *key);

/* signature = message^d mod N, with a thread for each prime, up to `threads`. It is checked with
 * the public key first, and is all zero unless the status is RVMOD_OK. One call runs at a time. */
rvmod_status rvmod_rsa_sign(uint64_t *signature, const uint64_t *message, rvmod_rsa *key,
                            unsigned threads);

/* The same for `count` messages, one after another. If one fails, every signature is zero.
 * On a vector back end each power takes a lane, wherever there are enough of them to pay: even for
 * one message, if the key has four primes or more. The threads share those groups. */
rvmod_status rvmod_rsa_sign_batch(uint64_t *signatures, const uint64_t *messages, size_t count,
                                  rvmod_rsa *key, unsigned threads);

#ifdef __cplusplus
}
#endif

#endif
