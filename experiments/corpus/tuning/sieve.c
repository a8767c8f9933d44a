/* Strided byte stores. */
#include "corpus.h"

enum { LIMIT = 20000 };
static uint8_t composite[LIMIT];

uint64_t work(void)
{
    uint64_t primes = 0;
    for (size_t n = 2; n < LIMIT; n++) {
        if (composite[n])
            continue;
        primes++;
        for (size_t multiple = n * n; multiple < LIMIT; multiple += n)
            composite[multiple] = 1;
    }
    return primes;
}
