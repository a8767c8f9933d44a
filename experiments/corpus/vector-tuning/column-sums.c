/* Strided loads and stores down the columns of a matrix. */
#include "vectors.h"

enum { SIDE = 30 };
static uint64_t matrix[SIDE * SIDE];

uint64_t work(void)
{
    fill_words(matrix, sizeof matrix / 8);
    for (size_t round = 0; round < 4 * (size_t)(SIDE - 1); round++) {
        for (size_t row = 0, step; row < SIDE; row += step) {
            uint64_t *cell = &matrix[row * SIDE + round % (SIDE - 1)];
            STRIP(step, SIDE - row, "e64, m2");
            VECTOR("vlse64.v v2, (%0), %2; vlse64.v v4, (%1), %2\n"
                   "vadd.vv v4, v4, v2; vsse64.v v4, (%1), %2",
                   IN(cell), IN(cell + 1), IN(8 * SIDE));
        }
    }
    return sampled(matrix, sizeof matrix / 8);
}
