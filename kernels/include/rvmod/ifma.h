/* AVX-512 IFMA's intrinsics. With RVMOD_EMULATE_IFMA they come from SIMDe, so that the same source
 * can be checked on any CPU. */
#ifndef RVMOD_IFMA_H
#define RVMOD_IFMA_H

#include <rvmod/wide.h>

#if defined(RVMOD_EMULATE_IFMA)

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#define RVMOD_HAS_IFMA_CODE 1
#define RVMOD_IFMA
#define RVMOD_IFMA_NAME "avx512-emulated"
#define RVMOD_CPU_HAS_IFMA() 1

/* Debian 12's SIMDe lacks these. */
static inline __m512i rvmod_madd52(__m512i sum, __m512i a, __m512i b, unsigned shift)
{
    const uint64_t mask = (UINT64_C(1) << 52) - 1;
    uint64_t sums[8], left[8], right[8];
    _mm512_storeu_si512(sums, sum);
    _mm512_storeu_si512(left, a);
    _mm512_storeu_si512(right, b);
    for (int i = 0; i < 8; i++)
        sums[i] += (uint64_t)((rvmod_wide)(left[i] & mask) * (right[i] & mask) >> shift) & mask;
    return _mm512_loadu_si512(sums);
}
#undef _mm512_madd52lo_epu64
#undef _mm512_madd52hi_epu64
#define _mm512_madd52lo_epu64(sum, a, b) rvmod_madd52(sum, a, b, 0)
#define _mm512_madd52hi_epu64(sum, a, b) rvmod_madd52(sum, a, b, 52)

#elif defined(__x86_64__) && __STDC_HOSTED__

#include <immintrin.h>

#define RVMOD_HAS_IFMA_CODE 1
#define RVMOD_IFMA __attribute__((target("avx512f,avx512dq,avx512ifma")))
#define RVMOD_IFMA_NAME "avx512"
#define RVMOD_CPU_HAS_IFMA() __builtin_cpu_supports("avx512ifma")

#else

#define RVMOD_HAS_IFMA_CODE 0
#define RVMOD_IFMA_NAME "avx512"
#define RVMOD_CPU_HAS_IFMA() 0

#endif

/* Eight signed words. Their sums and shifts are C's own operators. */
typedef int64_t rvmod_lanes __attribute__((vector_size(64), aligned(8), may_alias));

#define RVMOD_MADD_LOW(sum, a, b)                                                                  \
    ((rvmod_lanes)_mm512_madd52lo_epu64((__m512i)(sum), (__m512i)(a), (__m512i)(b)))
#define RVMOD_MADD_HIGH(sum, a, b)                                                                 \
    ((rvmod_lanes)_mm512_madd52hi_epu64((__m512i)(sum), (__m512i)(a), (__m512i)(b)))

#endif
