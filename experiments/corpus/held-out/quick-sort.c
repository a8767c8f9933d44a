/* Recursive partitioning in place. */
#include "corpus.h"

enum { COUNT = 1500 };
static int32_t values[COUNT];

/* NOLINTNEXTLINE(misc-no-recursion) */
static void sort(int32_t *first, int32_t *last)
{
    if (first >= last)
        return;
    const int32_t pivot = *last;
    int32_t *boundary = first;
    for (int32_t *each = first; each <= last; each++) {
        const int32_t value = *each;
        if (value <= pivot)
            *each = *boundary, *boundary++ = value;
    }
    sort(first, boundary - 2);
    sort(boundary, last);
}

uint64_t work(void)
{
    fill_random(values, sizeof values);
    sort(values + 1, values + COUNT - 1);
    return values[COUNT / 3];
}
