/* Sums and differences of operands below m, for a word back end that has nothing quicker. */
#ifndef RVMOD_HAS_REDUCED_SUMS

static inline uint64_t word_sum(uint64_t a, uint64_t b, uint64_t m, uint64_t channel)
{
    return word_sub(a, m - b, channel);
}

static inline uint64_t word_difference(uint64_t a, uint64_t b, uint64_t m, uint64_t channel)
{
    (void)m;
    return word_sub(a, b, channel);
}

#endif
