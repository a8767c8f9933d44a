/* Integer matrices, one of them read by columns. */
#include "corpus.h"

enum { SIDE = 32 };
static uint64_t left[SIDE][SIDE], right[SIDE][SIDE], product[SIDE][SIDE];

uint64_t work(void)
{
    for (int i = 0; i < SIDE * SIDE; i++)
        left[i / SIDE][i % SIDE] = right[i % SIDE][i / SIDE] = random_word();
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            for (int k = 0; k < SIDE; k++)
                product[i][j] += left[i][k] * right[k][j];
    return product[5][7] ^ product[SIDE - 1][0];
}
