/* Dot products of 16-bit elements, widened and then reduced. */
#include "vectors.h"

enum { WORDS = 160, COUNT = 512 };
static uint64_t x[WORDS], y[WORDS];

uint64_t work(void)
{
    uint64_t digest = 0;
    fill_words(x, WORDS);
    fill_words(y, WORDS);
    for (size_t lag = 0; lag < 48; lag++) {
        size_t step;
        STRIP(step, COUNT, "e32, m2");
        VECTOR("vmv.v.x v4, %0; vmv.v.x v6, %0", IN(0));
        for (size_t at = 0; at < COUNT; at += step) {
            STRIP(step, COUNT - at, "e16, m1");
            VECTOR("vle16.v v1, (%0); vle16.v v2, (%1); vwmacc.vv v4, v1, v2",
                   IN((char *)x + 2 * at), IN((char *)y + 2 * (at + lag)));
        }
        uint64_t sum;
        STRIP(step, COUNT, "e32, m2");
        SCALAR(sum, "vredsum.vs v6, v4, v6; vmv.x.s %0, v6");
        digest = 3 * digest + sum;
    }
    return digest;
}
