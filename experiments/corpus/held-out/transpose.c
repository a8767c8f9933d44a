/* An in-place transpose whose columns fall into the same cache sets. */
#include "corpus.h"

enum { SIDE = 128 };
static uint64_t matrix[SIDE][SIDE];

uint64_t work(void)
{
    for (int i = 0; i < SIDE * SIDE; i++)
        matrix[i / SIDE][i % SIDE] = i;
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < row; column++) {
            const uint64_t below = matrix[row][column];
            matrix[row][column] = matrix[column][row];
            matrix[column][row] = below;
        }
    }
    return matrix[random_word() % SIDE][3];
}
