/* SHA-512's schedule and rounds, with the instructions for its four functions. */
#include "operations.h"

UNARY(sha512sig0)
UNARY(sha512sig1)
UNARY(sha512sum0)
UNARY(sha512sum1)

static uint64_t words[80], constants[80];

uint64_t work(void)
{
    fill_random(constants, sizeof constants);
    uint64_t a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8;
    for (int block = 0; block < 20; block++) {
        for (int i = 0; i < 16; i++)
            words[i] = __builtin_bswap64(random_word());
        for (int i = 16; i < 80; i++)
            words[i] =
                words[i - 16] + sha512sig0(words[i - 15]) + words[i - 7] + sha512sig1(words[i - 2]);
        for (int i = 0; i < 80; i++) {
            const uint64_t first =
                h + sha512sum1(e) + ((e & f) ^ (~e & g)) + constants[i] + words[i];
            const uint64_t second = sha512sum0(a) + ((a & b) ^ (a & c) ^ (b & c));
            h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
        }
    }
    return a ^ e;
}
