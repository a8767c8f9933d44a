/* The first half of a hierarchical extension (Djath, Bigou and Tisserand): each group of digits
 * becomes one integer, so that a target channel needs one table word a group, not one a digit. */
#ifndef RVMOD_GROUPS_H
#define RVMOD_GROUPS_H

#include <rvmod/rns.h>
#include <rvmod/word.h>

/* Merging relies on the spare bit of 63-bit moduli. Without it, every group is one digit. */
enum { LARGEST_GROUP = 4, HAS_SPARE_BIT = RVMOD_WORD_BITS < 64 };

/* words = the sum of digit times cofactor, in `size` words. Each column of products fits in two
 * words and a carry count. */
RVMOD_SPECIALISED void merge_group(uint64_t *words, const uint64_t *digits,
                                   const uint64_t *cofactors, size_t size)
{
    rvmod_wide carried = 0;
    RVMOD_UNROLLED
    for (size_t column = 0; column + 1 < size; column++) {
        rvmod_wide low_sum = (uint64_t)carried;
        carried >>= 64;
        RVMOD_UNROLLED
        for (size_t i = 0; i < size; i += 2) {
            rvmod_wide pair = (rvmod_wide)digits[i] * cofactors[i * (size - 1) + column];
            if (i + 1 < size)
                pair += (rvmod_wide)digits[i + 1] * cofactors[(i + 1) * (size - 1) + column];
            low_sum += (uint64_t)pair;
            carried += rvmod_high_word(pair);
        }
        words[column] = (uint64_t)low_sum;
        carried += rvmod_high_word(low_sum);
    }
    RVMOD_ASSERT(rvmod_high_word(carried) == 0);
    words[size - 1] = (uint64_t)carried;
}

/* Replaces each group's digits by the words of its integer. */
RVMOD_SPECIALISED void merge_in_place(uint64_t *digits, const rvmod_rns_extension *extension,
                                      size_t size)
{
    const uint64_t *end = digits + extension->groups * size;
    const uint64_t *cofactors = extension->cofactors;
    for (uint64_t *group = digits; size > 1 && group != end; group += size) {
        uint64_t words[LARGEST_GROUP];
        merge_group(words, group, cofactors, size);
        cofactors += size * (size - 1);
        RVMOD_UNROLLED
        for (size_t place = 0; place < size; place++)
            group[place] = words[place];
    }
}

/* The host rounds the number of groups up; the digits that it adds are zero. */
static inline void pad_digits(uint64_t *digits, const rvmod_rns_extension *extension, size_t n)
{
    for (size_t i = n; i < extension->groups * extension->group_size; i++)
        digits[i] = 0;
}

#endif
