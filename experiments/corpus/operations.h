/* Instructions that C has no operator for. */
#ifndef RVMOD_CORPUS_OPERATIONS_H
#define RVMOD_CORPUS_OPERATIONS_H

#include "corpus.h"

#define UNARY(name)                                                                                \
    static inline uint64_t name(uint64_t a)                                                        \
    {                                                                                              \
        __asm__(#name " %0, %1" : "=r"(a) : "r"(a));                                               \
        return a;                                                                                  \
    }
#define BINARY(name)                                                                               \
    static inline uint64_t name(uint64_t a, uint64_t b)                                            \
    {                                                                                              \
        __asm__(#name " %0, %1, %2" : "=r"(a) : "r"(a), "r"(b));                                   \
        return a;                                                                                  \
    }

#endif
