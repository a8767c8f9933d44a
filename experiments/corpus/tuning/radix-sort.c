/* Counting passes that scatter stores. */
#include "corpus.h"

enum { COUNT = 3000 };
static uint32_t arrays[2][COUNT];

uint64_t work(void)
{
    fill_random(arrays[0], sizeof arrays[0]);
    for (int pass = 0; pass < 4; pass++) {
        uint32_t starts[257] = {0};
        const uint32_t *from = arrays[pass % 2];
        for (int i = 0; i < COUNT; i++)
            starts[(from[i] >> 8 * pass & 255) + 1]++;
        for (int digit = 0; digit < 256; digit++)
            starts[digit + 1] += starts[digit];
        for (int i = 0; i < COUNT; i++)
            arrays[1 - pass % 2][starts[from[i] >> 8 * pass & 255]++] = from[i];
    }
    return arrays[0][COUNT / 3];
}
