/* A tight loop around one unpredictable branch. */
#include "corpus.h"

uint64_t work(void)
{
    uint64_t steps = 0;
    for (uint64_t start = 1; start < 400; start++)
        for (uint64_t n = start; n != 1; steps++)
            n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    return steps;
}
