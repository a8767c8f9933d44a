/* Singles relaxed in place, so that each cell reads what its neighbour has just stored. */
#include "reals.h"

enum { side = 40 };
static float plate[side][side];

uint64_t work(void)
{
    for (int i = 0; i < side; i++)
        plate[0][i] = (float)random_real(), plate[i][0] = (float)random_real();
    float most = 0;
    for (int sweep = 0; sweep < 4; sweep++) {
        for (int i = 1; i < side - 1; i++) {
            for (int j = 1; j < side - 1; j++) {
                const float mean =
                    (plate[i - 1][j] + plate[i + 1][j] + plate[i][j - 1] + plate[i][j + 1]) / 4;
                const float change = __builtin_fabsf(mean - plate[i][j]);
                most = change > most ? change : most;
                plate[i][j] = mean;
            }
        }
    }
    return bits_of(most) ^ bits_of(plate[3][3]);
}
