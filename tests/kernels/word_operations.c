/* Exports a word back end's operations. */
#include RVMOD_WORDS

uint64_t mul(uint64_t a, uint64_t b, uint64_t m) { return word_mul(a, b, word_channel(m)); }

uint64_t add(uint64_t a, uint64_t b, uint64_t m) { return word_mul_add(b, 1, a, word_channel(m)); }

uint64_t sub(uint64_t a, uint64_t b, uint64_t m) { return word_sub(a, b, word_channel(m)); }
