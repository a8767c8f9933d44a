/* Substitution of bytes through indexed loads, and of nibbles through a gather. */
#include "vectors.h"

enum { WORDS = 64, BYTES = 8 * WORDS };
static uint64_t text[WORDS], table[32];

uint64_t work(void)
{
    fill_words(text, WORDS);
    fill_words(table, 32);
    for (int round = 0; round < 12; round++) {
        for (size_t at = 0, step; at < BYTES; at += step) {
            STRIP(step, BYTES - at, "e8, m1");
            VECTOR("vle8.v v1, (%0); vluxei8.v v2, (%1), v1; vle8.v v3, (%1); vand.vi v4, v2, 15\n"
                   "vrgather.vv v5, v3, v4; vxor.vv v5, v5, v1; vse8.v v5, (%0)",
                   IN((char *)text + at), IN(table));
        }
    }
    return sampled(text, WORDS);
}
