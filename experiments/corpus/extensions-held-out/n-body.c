/* Gravity between every pair: a square root and a division among many products. */
#include "reals.h"

enum { count = 12 };
static double place[count][3], speed[count][3];

uint64_t work(void)
{
    for (int i = 0; i < 3 * count; i++)
        place[i / 3][i % 3] = random_real();
    for (int step = 0; step < 12; step++) {
        for (int i = 0; i < count; i++) {
            for (int j = 0; j < i; j++) {
                double apart[3], square = 0.01;
                for (int k = 0; k < 3; k++) {
                    apart[k] = place[i][k] - place[j][k];
                    square += apart[k] * apart[k];
                }
                const double pull = 0.001 / (square * __builtin_sqrt(square));
                for (int k = 0; k < 3; k++)
                    speed[i][k] -= pull * apart[k], speed[j][k] += pull * apart[k];
            }
        }
        for (int i = 0; i < 3 * count; i++)
            place[i / 3][i % 3] += speed[i / 3][i % 3];
    }
    return bits_of(place[0][0]) ^ bits_of(place[count - 1][2]);
}
