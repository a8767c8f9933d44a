/* A product of 32-bit matrices, two rows of the result at a time. */
#include "vectors.h"

enum { SIDE = 24, WORDS = SIDE * SIDE / 2 };
static union {
    uint64_t words[WORDS];
    uint32_t at[SIDE][SIDE];
} a, b, c;

uint64_t work(void)
{
    fill_words(a.words, WORDS);
    fill_words(b.words, WORDS);
    for (size_t turn = 0; turn < 2 * (size_t)SIDE; turn += 2) {
        const size_t i = turn % SIDE;
        for (size_t j = 0, step; j < SIDE; j += step) {
            STRIP(step, SIDE - j, "e32, m2");
            VECTOR("vle32.v v2, (%0); vle32.v v4, (%1)", IN(&c.at[i][j]), IN(&c.at[i + 1][j]));
            for (size_t k = 0; k < SIDE; k++)
                VECTOR("vle32.v v6, (%0); vmacc.vx v2, %1, v6; vmacc.vx v4, %2, v6",
                       IN(&b.at[k][j]), IN(a.at[i][k]), IN(a.at[i + 1][k]));
            VECTOR("vse32.v v2, (%0); vse32.v v4, (%1)", IN(&c.at[i][j]), IN(&c.at[i + 1][j]));
        }
    }
    return sampled(c.words, WORDS);
}
