/* A stencil on bytes, between two grids. */
#include "corpus.h"

enum { SIDE = 40 };
static uint8_t grids[2][SIDE][SIDE];

static int neighbours(int grid, int y, int x)
{
    int count = -grids[grid][y][x];
    for (int k = 0; k < 9; k++)
        count += grids[grid][y + k / 3 - 1][x + k % 3 - 1];
    return count;
}

uint64_t work(void)
{
    for (int i = 0; i < SIDE * SIDE; i++)
        grids[0][i / SIDE][i % SIDE] = random_word() & 1;
    uint64_t alive = 0;
    for (int age = 0; age < 4; age++) {
        for (int y = 1; y < SIDE - 1; y++) {
            for (int x = 1; x < SIDE - 1; x++) {
                const int count = neighbours(age % 2, y, x);
                alive += grids[1 - age % 2][y][x] =
                    count == 3 || (count == 2 && grids[age % 2][y][x]);
            }
        }
    }
    return alive;
}
