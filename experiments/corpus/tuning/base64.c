/* Byte loads, a small table and byte stores. */
#include "corpus.h"

static uint8_t input[12288], output[16384];

uint64_t work(void)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    fill_random(input, sizeof input);
    uint64_t digest = 0;
    for (size_t i = 0; i < sizeof input / 3; i++) {
        const uint32_t bits = input[3 * i] << 16 | input[3 * i + 1] << 8 | input[3 * i + 2];
        for (int k = 0; k < 4; k++)
            output[4 * i + k] = alphabet[bits >> (18 - 6 * k) & 63];
    }
    for (size_t i = 0; i < sizeof output; i += 7)
        digest = 33 * digest + output[i];
    return digest;
}
