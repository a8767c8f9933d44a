/* The kernels on doubles need rounding to the nearest with no traps, and they raise only the flag
 * "inexact". These two calls give them that, and give the caller back its own mode and flags. */
#ifndef RVMOD_FLOATS_H
#define RVMOD_FLOATS_H

#include <stdbool.h>

#if defined(__x86_64__)

#include <xmmintrin.h>

enum { RVMOD_FLOAT_MODE = _MM_MASK_MASK | _MM_ROUND_MASK };

static inline unsigned rvmod_floats_begin(void)
{
    const unsigned callers = _mm_getcsr();
    if ((callers & RVMOD_FLOAT_MODE) != _MM_MASK_MASK)
        _mm_setcsr(_MM_MASK_MASK | _MM_EXCEPT_INEXACT);
    return callers;
}

/* Writing the register is slow, so it is left alone if nothing can have changed. */
static inline void rvmod_floats_end(unsigned callers)
{
    if ((callers & (RVMOD_FLOAT_MODE | _MM_EXCEPT_INEXACT)) != (_MM_MASK_MASK | _MM_EXCEPT_INEXACT))
        _mm_setcsr(callers);
}

#else

/* Here only the tests' emulation of AVX-512 uses doubles. */
static inline unsigned rvmod_floats_begin(void) { return 0; }
static inline void rvmod_floats_end(unsigned callers) { (void)callers; }

#endif

#endif
