/* Square roots, divisions and conversions of singles. */
#include "reals.h"

uint64_t work(void)
{
    uint64_t digest = 0;
    for (int i = 0; i < 1500; i++) {
        const float x = (float)random_real(), y = (float)random_real() - 0.5F;
        const float length = __builtin_sqrtf(x * x + y * y);
        digest += (uint64_t)(int)(1000 * __builtin_copysignf(x / length, y)) ^ bits_of(length);
    }
    return digest;
}
