/* For vector programs of any VLEN. They are compiled without V, so the compiler leaves the vector
 * registers and their type alone between two statements. */
#ifndef RVMOD_CORPUS_VECTORS_H
#define RVMOD_CORPUS_VECTORS_H

#include "corpus.h"

#define WITH_V(code) ".option push\n.option arch, +v\n" code "\n.option pop"
#define VECTOR(code, ...) __asm__ volatile(WITH_V(code) : : __VA_ARGS__ : "memory")
#define IN(value) "r"(value)

/* Sets `length` to what one step takes of `left` elements of that type. */
#define STRIP(length, left, type)                                                                  \
    __asm__ volatile(WITH_V("vsetvli %0, %1, " type ", tu, mu")                                    \
                     : "=r"(length)                                                                \
                     : "r"((size_t)(left)))
/* Runs code that leaves a scalar in %0. */
#define SCALAR(result, code) __asm__ volatile(WITH_V(code) : "=r"(result))

static inline void fill_words(uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] = random_word();
}

static inline uint64_t sampled(const uint64_t *words, size_t count)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i += 7)
        digest = rotate_left(digest, 9) + words[i];
    return digest;
}

#endif
