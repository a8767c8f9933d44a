/* Running sums, by slides of doubling length. */
#include "vectors.h"

enum { WORDS = 203 };
static uint64_t values[WORDS];

uint64_t work(void)
{
    uint64_t total = 0;
    fill_words(values, WORDS);
    for (int round = 0; round < 16; round++) {
        for (size_t at = 0, step; at < WORDS; at += step) {
            STRIP(step, WORDS - at, "e64, m2");
            VECTOR("vle64.v v2, (%0)", IN(&values[at]));
            for (size_t distance = 1; distance < step; distance *= 2)
                VECTOR("vmv.v.i v4, 0; vslideup.vx v4, v2, %0; vadd.vv v2, v2, v4", IN(distance));
            VECTOR("vadd.vx v2, v2, %1; vse64.v v2, (%0); vslidedown.vx v6, v2, %2",
                   IN(&values[at]), IN(total), IN(step - 1));
            SCALAR(total, "vmv.x.s %0, v6");
        }
    }
    return total + sampled(values, WORDS);
}
