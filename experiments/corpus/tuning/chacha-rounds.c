/* Additions, rotations and exclusive ors on sixteen words. */
#include "corpus.h"

static inline uint32_t rotate(uint32_t word, int by) { return word << by | word >> (32 - by); }

static inline void quarter_round(uint32_t *x, int a, int b, int c, int d)
{
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 16);
    x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 12);
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 8);
    x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 7);
}

uint64_t work(void)
{
    uint32_t x[16];
    fill_random(x, sizeof x);
    for (int round = 0; round < 800; round++) {
        for (int i = 0; i < 4; i++)
            quarter_round(x, i, 4 + i, 8 + i, 12 + i);
        for (int i = 0; i < 4; i++)
            quarter_round(x, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    return x[0] ^ x[15];
}
