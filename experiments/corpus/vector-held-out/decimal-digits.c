/* Sums of decimal digits, by vector division. */
#include "vectors.h"

enum { WORDS = 90 };
static uint64_t values[WORDS];

uint64_t work(void)
{
    uint64_t digest = 0;
    for (int round = 0; round < 4; round++) {
        fill_words(values, WORDS);
        for (size_t at = 0, step; at < WORDS; at += step) {
            uint64_t largest;
            STRIP(step, WORDS - at, "e64, m2");
            VECTOR("vle64.v v2, (%0); vmv.v.i v4, 0", IN(&values[at]));
            for (int digit = 0; digit < 10; digit++)
                VECTOR("vremu.vx v6, v2, %0; vdivu.vx v2, v2, %0; vadd.vv v4, v4, v6", IN(10));
            SCALAR(largest, "vredmaxu.vs v8, v4, v4; vmv.x.s %0, v8");
            digest = 7 * digest + largest;
        }
    }
    return digest;
}
