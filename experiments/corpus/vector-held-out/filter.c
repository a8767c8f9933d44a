/* A five-tap filter on 16-bit samples, widened and narrowed again. */
#include "vectors.h"

enum { WORDS = 260, COUNT = 1000 };
static uint64_t samples[2][WORDS];

uint64_t work(void)
{
    static const int taps[] = {-3, 19, 40, 11, -5};
    fill_words(samples[0], WORDS);
    for (int round = 0; round < 12; round++) {
        const char *in = (const char *)samples[round % 2];
        for (size_t at = 0, step; at < COUNT; at += step) {
            STRIP(step, COUNT - at, "e16, m2");
            VECTOR("vle16.v v2, (%0); vwmul.vx v8, v2, %1", IN(in + 2 * at), IN(taps[0]));
            for (size_t k = 1; k < 5; k++)
                VECTOR("vle16.v v2, (%0); vwmacc.vx v8, %1, v2", IN(in + 2 * (at + k)),
                       IN(taps[k]));
            VECTOR("vnsra.wi v4, v8, 6; vse16.v v4, (%0)",
                   IN((char *)samples[1 - round % 2] + 2 * at));
        }
    }
    return sampled(samples[0], WORDS);
}
