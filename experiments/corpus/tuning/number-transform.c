/* An in-place number-theoretic transform on the modular instructions. */
#include <rvmod/intrinsics.h>

#include "corpus.h"

enum { POINTS = 2048 };
static const uint64_t prime = 998244353, root = 3;
static uint64_t values[POINTS];

static uint64_t power(uint64_t base, uint64_t exponent)
{
    uint64_t result = 1;
    for (; exponent != 0; exponent >>= 1, base = mulmod(base, base, prime))
        result = exponent & 1 ? mulmod(result, base, prime) : result;
    return result;
}

uint64_t work(void)
{
    for (size_t i = 0; i < POINTS; i++)
        values[i] = random_word();
    for (size_t half = POINTS / 2; half > 0; half /= 2) {
        const uint64_t step = power(root, (prime - 1) / (2 * half));
        for (size_t start = 0; start < POINTS; start += 2 * half) {
            uint64_t twiddle = 1;
            for (size_t i = start; i < start + half; i++) {
                const uint64_t a = values[i], b = values[i + half];
                values[i] = addmod(a, b, prime);
                values[i + half] = mulmod(submod(a, b, prime), twiddle, prime);
                twiddle = mulmod(twiddle, step, prime);
            }
        }
    }
    return values[1] ^ values[POINTS - 1];
}
