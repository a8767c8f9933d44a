/* In-place butterflies of additions. */
#include "corpus.h"

enum { POINTS = 4096 };
static int64_t values[POINTS];

uint64_t work(void)
{
    for (size_t i = 0; i < POINTS; i++)
        values[i] = (int64_t)(random_word() & 255);
    for (size_t half = 1; half < POINTS; half *= 2) {
        for (size_t start = 0; start < POINTS; start += 2 * half) {
            for (int64_t *low = values + start; low < values + start + half; low++) {
                const int64_t high = low[half];
                low[half] = *low - high;
                *low += high;
            }
        }
    }
    return values[77];
}
