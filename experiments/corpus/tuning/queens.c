/* Recursive backtracking on bit masks. */
#include "corpus.h"

enum { SIDE = 9, FULL = (1 << SIDE) - 1 };

/* NOLINTNEXTLINE(misc-no-recursion) */
static uint64_t place(unsigned columns, unsigned rising, unsigned falling)
{
    uint64_t ways = columns == FULL;
    for (unsigned open = FULL & ~(columns | rising | falling); open != 0; open &= open - 1) {
        const unsigned queen = open & -open;
        ways += place(columns | queen, (rising | queen) << 1, (falling | queen) >> 1);
    }
    return ways;
}

uint64_t work(void) { return place(0, 0, 0); }
