/* y += a x on 32-bit elements, in strips that leave a tail. */
#include "vectors.h"

enum { WORDS = 250, COUNT = 2 * WORDS - 3 };
static uint64_t x[WORDS], y[WORDS];

uint64_t work(void)
{
    fill_words(x, WORDS);
    for (uint64_t a = 1; a < 40; a++) {
        for (size_t at = 0, step; at < COUNT; at += step) {
            STRIP(step, COUNT - at, "e32, m2");
            VECTOR("vle32.v v2, (%0); vle32.v v4, (%1); vmacc.vx v4, %2, v2; vse32.v v4, (%1)",
                   IN((char *)x + 4 * at), IN((char *)y + 4 * at), IN(a));
        }
    }
    return sampled(y, WORDS);
}
