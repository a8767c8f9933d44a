/* Sets, flips and counts single bits of a large set. */
#include "corpus.h"

static uint64_t set[512];

uint64_t work(void)
{
    uint64_t digest = 0;
    for (int i = 0; i < 2500; i++) {
        const uint64_t word = random_word(), place = word % 512, bit = word >> 58;
        if (set[place] >> bit & 1)
            set[place] &= ~(UINT64_C(1) << bit);
        else
            set[place] ^= UINT64_C(1) << (word >> 20 & 63);
        digest += __builtin_popcountll(set[place]) + __builtin_clzll(word | 1);
    }
    return digest;
}
