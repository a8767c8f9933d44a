/* What vectors of any width share. The including file defines LANES and TARGET.
 *
 * Code on doubles runs only under rvmod_floats_begin, so it rounds to the nearest. Every double is
 * zero or lies between 2^-110 and 2^110 in size, so none is subnormal, which would take longer. */
#include <stddef.h>

#include <rvmod/wide.h>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)
#error "rvmod's arithmetic on doubles is exact only as written: build it without -ffast-math"
#endif

typedef uint64_t integers __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef int64_t signed_integers __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef double reals __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef double real __attribute__((may_alias));

/* Adding this rounds anything below 2^51 in size to a whole number, and leaves that number in the
 * low bits. */
#define WHOLE 0x1.8p52
#define WHOLE_BITS UINT64_C(0x4338000000000000)

/* These three take signed numbers below 2^51 in size. */
TARGET static inline reals as_reals(integers value) { return (reals)(value + WHOLE_BITS) - WHOLE; }
TARGET static inline integers without_whole(reals sum) { return (integers)sum - WHOLE_BITS; }
TARGET static inline integers as_integers(reals value) { return without_whole(value + WHOLE); }

static inline size_t vectors_for(size_t count) { return (count + LANES - 1) / LANES; }

/* How many of the remaining vectors the next block takes. The last two blocks share evenly, since
 * a low one could not cover the multiplier's delay. */
static inline size_t block_height(size_t remaining, size_t most)
{
    return remaining <= most ? remaining : remaining < 2 * most ? (remaining + 1) / 2 : most;
}

#define RVMOD_ROLLED _Pragma("GCC unroll 1")

/* Runs the statement with `height` as a constant, so that a block's sums live in registers. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a name and a statement */
#define WITH_CONSTANT(height, value, most, statement)                                              \
    do {                                                                                           \
        RVMOD_UNROLLED                                                                             \
        for (size_t height = 1; height <= (most); height++)                                        \
            if (height == (value))                                                                 \
                statement;                                                                         \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */
