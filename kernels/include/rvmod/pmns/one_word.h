/* Coefficients of one signed word. Sums of products wrap, since only the final one must fit. */
#include <rvmod/wide.h>

typedef int64_t coefficient;
typedef uint64_t low_part;
__extension__ typedef rvmod_wide product_sum __attribute__((aligned(8), may_alias));
__extension__ typedef __int128 signed_wide;

#define NO_PRODUCTS 0

static inline rvmod_wide add_product(rvmod_wide sum, coefficient a, coefficient b)
{
    return sum + (rvmod_wide)((signed_wide)a * b);
}

static inline rvmod_wide add_multiple(rvmod_wide sum, rvmod_wide other, int64_t factor)
{
    return sum + other * (rvmod_wide)factor;
}

static inline low_part low_of(rvmod_wide sum) { return (low_part)sum; }

static inline coefficient over_phi(rvmod_wide sum) { return (coefficient)(sum >> PMNS_PHI_BITS); }

/* The inverse's table is shifted to the top of the word, so this is a signed residue of phi. */
static inline coefficient centred(low_part shifted)
{
    return (coefficient)shifted >> (64 - PMNS_PHI_BITS);
}
