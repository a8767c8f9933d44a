/* Four lanes of words or of doubles, with fused multiply-add. */
#ifndef RVMOD_VECTOR_AVX2_H
#define RVMOD_VECTOR_AVX2_H

#include <stdbool.h>

#if defined(__x86_64__)

#include <immintrin.h>

#define HAS_VECTOR_CODE 1
#define TARGET __attribute__((target("avx2,fma")))
enum { LANES = 4 };

#include "lanes.h"

static bool is_available(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

TARGET static inline reals spread(double value) { return _mm256_set1_pd(value); }

/* a b + c, rounded once. */
TARGET static inline reals fused(reals a, reals b, reals c) { return _mm256_fmadd_pd(a, b, c); }

/* Fixes where the compiler computes a value. */
TARGET static inline integers in_register(integers value)
{
    __asm__ volatile("" : "+x"(value));
    return value;
}

/* A sum of products of whole numbers, held exactly. `high` starts from an anchor of 3 2^(51 + u),
 * so that it takes each product to the nearest 2^u, and `low` takes what that left out.
 * Every partial sum must be below 2^(51 + u) in size. A product adds at most 2^(u - 1) to `low`,
 * which must stay within 2^53. */
typedef struct {
    reals high, low;
} exact_sum;

static inline double anchor_for(double unit) { return WHOLE * unit; }

/* Adds a b to `high`, and returns what the rounding left out. From C, GCC makes three copies and
 * loads a factor twice. */
TARGET static inline reals left_out(reals *high, reals a, reals b)
{
    reals rest;
    __asm__ volatile("vmovapd %[high], %[rest]\n\t"
                     "vfmadd231pd %[a], %[b], %[high]\n\t"
                     "vsubpd %[high], %[rest], %[rest]\n\t"
                     "vfmadd231pd %[a], %[b], %[rest]"
                     : [high] "+&x"(*high), [rest] "=&x"(rest)
                     : [a] "x"(a), [b] "x"(b));
    return rest;
}

TARGET static inline exact_sum with_product(exact_sum sum, reals a, reals b)
{
    const reals rest = left_out(&sum.high, a, b);
    __asm__ volatile("vaddpd %[rest], %[low], %[low]" : [low] "+x"(sum.low) : [rest] "x"(rest));
    return sum;
}

#else

#define HAS_VECTOR_CODE 0
static bool is_available(void) { return false; }

#endif

#endif
