/* Copies of bytes between all alignments, eight registers at a time. */
#include "vectors.h"

enum { WORDS = 300 };
static uint64_t from[WORDS], to[WORDS];

uint64_t work(void)
{
    fill_words(from, WORDS);
    for (size_t round = 0; round < 60; round++) {
        const size_t size = 1500 + round * 7;
        for (size_t at = 0, step; at < size; at += step) {
            STRIP(step, size - at, "e8, m8");
            VECTOR("vle8.v v8, (%0); vse8.v v8, (%1)", IN((char *)from + round + at),
                   IN((char *)to + 3 * round + at));
        }
    }
    return sampled(to, WORDS);
}
