/* Dependent divisions on the unpipelined divider. */
#include "corpus.h"

uint64_t work(void)
{
    uint64_t digest = 0;
    for (int i = 0; i < 300; i++) {
        uint64_t a = random_word(), b = random_word();
        while (b != 0) {
            const uint64_t rest = a % b;
            a = b, b = rest;
        }
        digest += a;
    }
    return digest;
}
