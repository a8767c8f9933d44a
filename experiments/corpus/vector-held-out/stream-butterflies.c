/* Shoup's butterflies over arrays larger than the first-level cache. */
#include "vectors.h"

enum { WORDS = 6144, HALF = WORDS / 2 };
static uint64_t values[WORDS];

uint64_t work(void)
{
    const uint64_t q = 0xfffffffffffc001;
    fill_words(values, 512);
    for (int round = 0; round < 3; round++) {
        const uint64_t root = random_word() >> 5, ratio = root << 4;
        for (size_t at = 0, step; at < HALF; at += step) {
            STRIP(step, HALF - at, "e64, m4");
            VECTOR("vle64.v v4, (%1); vle64.v v8, (%0); vmulhu.vx v12, v4, %3; vmul.vx v4, v4, %2\n"
                   "vnmsac.vx v4, %4, v12; vsub.vv v16, v8, v4; vadd.vv v8, v8, v4\n"
                   "vse64.v v8, (%0); vse64.v v16, (%1)",
                   IN(&values[at]), IN(&values[HALF + at]), IN(root), IN(ratio), IN(q));
        }
    }
    return sampled(values + HALF, 512);
}
