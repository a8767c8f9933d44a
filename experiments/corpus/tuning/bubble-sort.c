/* In-place swaps of neighbours, so that loads follow stores closely. */
#include "corpus.h"

enum { COUNT = 200 };
static uint32_t values[COUNT];

uint64_t work(void)
{
    fill_random(values, sizeof values);
    for (size_t end = COUNT - 1; end > 0; end--)
        for (size_t i = 0; i < end; i++) {
            if (values[i] > values[i + 1]) {
                const uint32_t larger = values[i];
                values[i] = values[i + 1];
                values[i + 1] = larger;
            }
        }
    return values[0] ^ values[COUNT / 2];
}
