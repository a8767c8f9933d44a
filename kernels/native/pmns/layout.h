/* What a vector product of a PMNS works from. */

enum { MOST_WAYS = 4 };

/* The constants of one vector of coefficients. */
typedef struct {
    integers in_use; /* all ones, but zero in the padding */
    integers offset; /* phi / 2, less what the quotient's sums are for a V of zero */
    integers residue_mask, exponent; /* which make a double of such a sum */
} place;

typedef struct {
    size_t n, length; /* that of a polynomial, and padded so that its blocks are whole vectors */
    unsigned splits;
    bool has_diagonals; /* in the tables, which are then split too */
    unsigned unit_bits;
    double anchor; /* of an exact_sum with that unit */
    int64_t lambda;
    const place *places;
    const uint64_t *inverse;
    const real *basis;
} layout;

/* Coefficients of x y mod E, both modulo phi and rounded. */
typedef struct {
    integers low;
    reals high;
} double_result;

TARGET static inline double_result double_plus(double_result a, double_result b)
{
    return (double_result){a.low + b.low, a.high + b.high};
}

typedef uint64_t wrapping_word;
typedef integers wrapping_vector, wrapping_result;

#define wrapping_spread(word) ((integers){0} + (word))
#define wrapping_plus(a, b) ((a) + (b))
