/* Collatz steps under masks, with a count of the odd elements. */
#include "vectors.h"

enum { WORDS = 128 };
static uint64_t values[WORDS];

uint64_t work(void)
{
    uint64_t digest = 0;
    fill_words(values, WORDS);
    for (int round = 0; round < 40; round++) {
        for (size_t at = 0, step; at < 2 * (size_t)WORDS; at += step) {
            uint64_t odd;
            STRIP(step, 2 * (size_t)WORDS - at, "e32, m2");
            VECTOR("vle32.v v2, (%0); vand.vi v4, v2, 1; vmsne.vi v0, v4, 0\n"
                   "vmul.vx v2, v2, %1, v0.t; vadd.vi v2, v2, 1, v0.t; vsrl.vi v2, v2, 1\n"
                   "vse32.v v2, (%0)",
                   IN((char *)values + 4 * at), IN(3));
            SCALAR(odd, "vcpop.m %0, v0");
            digest += odd;
        }
    }
    return digest + sampled(values, WORDS);
}
