/* The first match in strings of many lengths. */
#include "vectors.h"

enum { WORDS = 256, BYTES = 8 * WORDS };
static uint64_t text[WORDS];

uint64_t work(void)
{
    uint64_t digest = 0;
    fill_words(text, WORDS);
    for (uint64_t wanted = 0; wanted < 200; wanted++) {
        for (size_t at = wanted, step; at < BYTES; at += step) {
            int64_t first;
            STRIP(step, BYTES - at, "e8, m1");
            VECTOR("vle8.v v1, (%0); vmseq.vx v2, v1, %1", IN((char *)text + at), IN(wanted));
            SCALAR(first, "vfirst.m %0, v2");
            if (first >= 0) {
                digest = 5 * digest + at + (uint64_t)first;
                break;
            }
        }
    }
    return digest;
}
