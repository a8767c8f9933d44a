/* Bottom-up merging between two arrays. */
#include "corpus.h"

enum { COUNT = 1024 };
static uint64_t arrays[2][COUNT];

uint64_t work(void)
{
    uint64_t *from = arrays[0], *to = arrays[1];
    fill_random(from, sizeof arrays[0]);
    for (size_t run = 1; run < COUNT; run *= 2) {
        for (size_t start = 0; start < COUNT; start += 2 * run) {
            size_t a = start, b = start + run;
            for (size_t out = start; out < start + 2 * run; out++) {
                const int takes_first =
                    b == start + 2 * run || (a < start + run && from[a] <= from[b]);
                to[out] = from[takes_first ? a++ : b++];
            }
        }
        uint64_t *const merged = to;
        to = from, from = merged;
    }
    return from[COUNT / 3];
}
