/* Dot products. A multiplication is the scarcest operation, so where words have a spare bit they
 * use Winograd's trick, which takes two terms with one:
 *
 *   a0 b0 + a1 b1 = (a0 + b1)(a1 + b0) - a0 a1 - b0 b1.
 *
 * A vector's own products are made once for all rows, and a constant row's come with the tables. */

#if PMNS_PHI_BITS <= 64
#define EACH_TERM _Pragma("GCC unroll 80")
#else
#define EACH_TERM _Pragma("GCC unroll 2")
#endif

static inline low_part add_low_product(low_part sum, low_part a, low_part b) { return sum + a * b; }

/* NOLINTBEGIN(bugprone-macro-parentheses): sum_type is a type */
#define DOT_PRODUCTS(name, sum_type, add)                                                          \
    RVMOD_SPECIALISED sum_type name(sum_type sum, const low_part *a, const low_part *b,            \
                                    ptrdiff_t step, ptrdiff_t count, bool in_pairs)                \
    {                                                                                              \
        const ptrdiff_t paired = in_pairs ? count - count % 2 : 0;                                 \
        EACH_TERM                                                                                  \
        for (ptrdiff_t i = 0; i < paired; i += 2)                                                  \
            sum = add(sum, a[i] + b[(i + 1) * step], a[i + 1] + b[i * step]);                      \
        EACH_TERM                                                                                  \
        for (ptrdiff_t i = paired; i < count; i++)                                                 \
            sum = add(sum, a[i], b[i * step]);                                                     \
        return sum;                                                                                \
    }                                                                                              \
                                                                                                   \
    RVMOD_SPECIALISED sum_type name##_own(sum_type sum, const low_part *a, ptrdiff_t count)        \
    {                                                                                              \
        EACH_TERM                                                                                  \
        for (ptrdiff_t i = 0; i + 1 < count; i += 2)                                               \
            sum = add(sum, a[i], a[i + 1]);                                                        \
        return sum;                                                                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DOT_PRODUCTS(whole_dot, product_sum, add_product)
DOT_PRODUCTS(low_dot, low_part, add_low_product)
