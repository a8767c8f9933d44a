/* Modular products whose quotients come from doubles: conversions both ways. */
#include "corpus.h"

static int64_t values[256];

uint64_t work(void)
{
    const int64_t modulus = (int64_t)(random_word() >> 15) | 1;
    const double reciprocal = 1 / (double)modulus;
    for (int i = 0; i < 256; i++)
        values[i] = (int64_t)(random_word() % (uint64_t)modulus);
    for (int i = 0; i < 3000; i++) {
        const int64_t a = values[i % 256], b = values[i * 7 % 256];
        const int64_t quotient = (int64_t)((double)a * (double)b * reciprocal);
        const int64_t rest = (int64_t)((uint64_t)a * b - (uint64_t)quotient * modulus);
        values[i % 256] = rest < 0 ? rest + modulus : rest;
    }
    return values[0] ^ values[255];
}
