/* Word arithmetic by C's `%` that counts its operations. */
#include <stdint.h>

typedef struct {
    uint64_t products, sums, cox_additions, iterations;
} rvmod_operation_counts;

/* Weak, so that every file of a build shares the one. */
__attribute__((weak)) rvmod_operation_counts rvmod_counts; /* NOLINT(misc-definitions-in-headers) */

#define RVMOD_COUNT(what, number) (rvmod_counts.what += (number))

#include "modulo.h"

static inline uint64_t counted(uint64_t result, uint64_t products, uint64_t sums)
{
    RVMOD_COUNT(products, products);
    RVMOD_COUNT(sums, sums);
    return result;
}

#define word_mul(a, b, m) counted(word_mul(a, b, m), 1, 0)
#define word_sub(a, b, m) counted(word_sub(a, b, m), 0, 1)
#define word_mul_add(a, b, sum, m) counted(word_mul_add(a, b, sum, m), 1, 1)
