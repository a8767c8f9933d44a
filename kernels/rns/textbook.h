/* The paper's form of a base extension: one row of the table after another, reducing every
 * product. Include a word back end first. */
#include <rvmod/rns.h>
#include <rvmod/word.h>

static inline uint64_t dot(uint64_t sum, const uint64_t *a, const uint64_t *b, size_t count,
                           uint64_t channel)
{
    for (size_t i = 0; i < count; i++)
        sum = word_mul_add(a[i], b[i], sum, channel);
    return sum;
}

#include "rows.h"
