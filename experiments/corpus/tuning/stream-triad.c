/* Sequential passes over arrays larger than the L2. */
#include "corpus.h"

enum { COUNT = 16384 };
static uint64_t a[COUNT], b[COUNT], c[COUNT];

uint64_t work(void)
{
    const uint64_t scale = random_word();
    for (size_t i = 0; i < COUNT; i++)
        b[i] = c[i] + i;
    for (size_t i = 0; i < COUNT; i++)
        c[i] = a[i] + scale * b[i];
    for (size_t i = 0; i < COUNT; i++)
        a[i] = b[i] ^ c[i];
    return a[scale % COUNT];
}
