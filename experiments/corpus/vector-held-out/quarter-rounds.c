/* ChaCha's quarter round on many states at once. */
#include "vectors.h"

#define MIX(a, b, d, by, rest)                                                                     \
    "vadd.vv " a "," a "," b "; vxor.vv " d "," d "," a "; vsll.vi v5," d "," by "\n"              \
    "vsrl.vi " d "," d "," rest "; vor.vv " d "," d ", v5\n"

enum { STATES = 64 };
static uint64_t rows[4][STATES / 2];

uint64_t work(void)
{
    for (int row = 0; row < 4; row++)
        fill_words(rows[row], STATES / 2);
    for (size_t at = 0, step; at < STATES; at += step) {
        STRIP(step, STATES - at, "e32, m1");
        VECTOR("vle32.v v1, (%0); vle32.v v2, (%1); vle32.v v3, (%2); vle32.v v4, (%3)",
               IN(&rows[0][at / 2]), IN(&rows[1][at / 2]), IN(&rows[2][at / 2]),
               IN(&rows[3][at / 2]));
        for (int round = 0; round < 60; round++)
            VECTOR(MIX("v1", "v2", "v4", "16", "16") MIX("v3", "v4", "v2", "12", "20")
                       MIX("v1", "v2", "v4", "8", "24") MIX("v3", "v4", "v2", "7", "25"),
                   IN(0));
        VECTOR("vse32.v v2, (%0)", IN(&rows[1][at / 2]));
    }
    return sampled(rows[1], STATES / 2);
}
