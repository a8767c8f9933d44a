/* A short dependent recurrence, whose exit depends on a comparison. */
#include "corpus.h"

uint64_t work(void)
{
    uint64_t digest = 0;
    for (int row = 0; row < 20; row++) {
        for (int column = 0; column < 30; column++) {
            const double a = column / 10.0 - 2, b = row / 10.0 - 1;
            double x = 0, y = 0;
            int steps = 0;
            for (; steps < 40 && x * x + y * y < 4; steps++) {
                const double next = x * x - y * y + a;
                y = 2 * x * y + b, x = next;
            }
            digest = digest * 31 + steps;
        }
    }
    return digest;
}
