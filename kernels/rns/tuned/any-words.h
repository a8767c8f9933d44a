/* A tuned base extension for any word back end. It keeps to one modulus at a time, which suits
 * instructions that hold theirs in a state register: each word of a merged group has its own sum,
 * and the sums are joined at the end. The first factor of word_mul_add may be any 64-bit word. */
#include "groups.h"

enum { SUMS = 8 };

/* Adds `count` products, a multiple of SUMS, to the sums in turn. A weight serves `size` words. */
RVMOD_SPECIALISED void add_products(uint64_t *sums, const uint64_t *words, const uint64_t *weights,
                                    size_t count, size_t size, uint64_t channel)
{
    for (const uint64_t *end = words + count; words != end; words += SUMS, weights += SUMS / size) {
        RVMOD_UNROLLED
        for (size_t k = 0; k < SUMS; k++)
            sums[k] = word_mul_add(words[k], weights[k / size], sums[k], channel);
    }
}

RVMOD_SPECIALISED void fold_sums(uint64_t *sums, size_t half, uint64_t factor, uint64_t channel)
{
    RVMOD_UNROLLED
    for (size_t k = 0; k < half; k++)
        sums[k] = word_mul_add(sums[half + k], factor, sums[k], channel);
}

/* The total of the sums, where sum k counts radix^(k mod 4) times. */
RVMOD_SPECIALISED uint64_t join_sums(uint64_t *sums, uint64_t radix, uint64_t channel)
{
    fold_sums(sums, 4, 1, channel);
    fold_sums(sums, 2, radix * radix, channel);
    fold_sums(sums, 1, radix, channel);
    return sums[0];
}

static inline uint64_t dot(uint64_t sum, const uint64_t *a, const uint64_t *b, size_t count,
                           uint64_t channel)
{
    const size_t whole = count - count % SUMS;
    if (whole > 0) {
        uint64_t sums[SUMS] = {sum};
        add_products(sums, a, b, whole, 1, channel);
        sum = join_sums(sums, 1, channel);
    }
    for (size_t i = whole; i < count; i++)
        sum = word_mul_add(a[i], b[i], sum, channel);
    return sum;
}

RVMOD_SPECIALISED void extend_groups(uint64_t *results, uint64_t *digits,
                                     const rvmod_rns_extension *extension, size_t n, size_t size)
{
    merge_in_place(digits, extension, size);
    const size_t groups = extension->groups;
    const uint64_t *table = extension->table, *moduli = extension->moduli;
    for (size_t j = 0; j < n; j++, table += groups) {
        const uint64_t channel = word_channel(moduli[j]);
        uint64_t sums[SUMS] = {results[j], 0, 0, 0, 0, 0, 0, 0};
        add_products(sums, digits, table, groups * size, size, channel);
        results[j] = join_sums(sums, size == 1 ? 1 : -2 * moduli[j], channel);
    }
}

static void extend(uint64_t *sums, uint64_t *digits, const rvmod_rns_extension *extension, size_t n)
{
    pad_digits(digits, extension, n);
    if (extension->group_size == 1)
        extend_groups(sums, digits, extension, n, 1);
    else
        extend_groups(sums, digits, extension, n, LARGEST_GROUP);
}
