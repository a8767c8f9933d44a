/* Radix-2 butterflies on complex doubles, with the roots from a recurrence. */
#include "reals.h"

enum { size = 512 };
static double real[size], imaginary[size];

uint64_t work(void)
{
    for (int i = 0; i < size; i++)
        real[i] = random_real(), imaginary[i] = random_real();
    double cosine = -1, sine = 0;
    for (int half = 1; half < size; half *= 2) {
        double c = 1, s = 0;
        for (int j = 0; j < half; j++) {
            for (int i = j; i < size; i += 2 * half) {
                const double x = c * real[i + half] - s * imaginary[i + half];
                const double y = s * real[i + half] + c * imaginary[i + half];
                real[i + half] = real[i] - x, imaginary[i + half] = imaginary[i] - y;
                real[i] += x, imaginary[i] += y;
            }
            const double next = c * cosine - s * sine;
            s = c * sine + s * cosine, c = next;
        }
        sine = __builtin_sqrt((1 - cosine) / 2), cosine = __builtin_sqrt((1 + cosine) / 2);
    }
    return bits_of(real[7]) ^ bits_of(imaginary[300]);
}
