/* What a validation program defines, and the generator that it takes its data from. */
#ifndef RVMOD_CORPUS_H
#define RVMOD_CORPUS_H

#include <stddef.h>
#include <stdint.h>

/* Does the work, from cold caches, and returns a digest of its results. */
uint64_t work(void);

uint64_t random_word(void);
void fill_random(void *bytes, size_t count);

static inline uint64_t rotate_left(uint64_t word, unsigned by)
{
    return word << by | word >> (-by & 63);
}

#endif
