/* Double-word arithmetic and the compiler hints that the kernels share. */
#ifndef RVMOD_WIDE_H
#define RVMOD_WIDE_H

#include <stdint.h>

__extension__ typedef unsigned __int128 rvmod_wide;

/* A stated bound. A build with RVMOD_CHECKED stops where one does not hold. */
#ifdef RVMOD_CHECKED
#define RVMOD_ASSERT(condition) ((condition) ? (void)0 : __builtin_trap())
#else
#define RVMOD_ASSERT(condition) ((void)0)
#endif

/* For loops whose bounds are constant at each call, so that their arrays live in registers. */
#define RVMOD_SPECIALISED static inline __attribute__((always_inline))
#define RVMOD_UNROLLED _Pragma("GCC unroll 16")

/* Returns its argument, computed at this point of the program. An in-order core stalls when a
 * quick operation follows a slow one, so the inner loops fix their own order: like with like. */
static inline uint64_t rvmod_here(uint64_t value)
{
    __asm__ volatile("" : "+r"(value));
    return value;
}

static inline uint64_t rvmod_high_word(rvmod_wide value) { return (uint64_t)(value >> 64); }

static inline uint64_t rvmod_mul_high(uint64_t a, uint64_t b)
{
    return rvmod_high_word((rvmod_wide)a * b);
}

#endif
