/* Unpredictable branches on loads from a table larger than the L1. */
#include "corpus.h"

enum { KEYS = 16384 };
static uint64_t keys[KEYS];

uint64_t work(void)
{
    for (uint64_t i = 0; i < KEYS; i++)
        keys[i] = i << 50;
    uint64_t digest = 0;
    for (int i = 0; i < 800; i++) {
        const uint64_t wanted = random_word();
        size_t low = 0, high = KEYS;
        while (high - low > 1) {
            const size_t middle = (low + high) / 2;
            if (keys[middle] <= wanted)
                low = middle;
            else
                high = middle;
        }
        digest += low;
    }
    return digest;
}
