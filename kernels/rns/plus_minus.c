/* Bigou and Tisserand's plus-minus inversion: a binary Euclid that compares nothing, and needs only
 * residues modulo 4. docs/operations.md says where this departs from their printed algorithm. */
#include <rvmod/inversion.h>

#include RVMOD_WORDS
/* The order matters. */
#include "reduced-sums.h"

enum { ZERO, ONE, MINUS_ONE, P };
enum { MODULUS, SCALE, OFFSETS, STEP_WORDS = 4 };
enum { ROUNDING = 1 << (RVMOD_ESTIMATE_BITS - 1) };
/* Each is also its place among the steps, after a half. */
typedef enum { ALONE = 1, SUM, DIFFERENCE } step;

/* remainder = factor * a modulo p. Their channels alternate in `words`. */
typedef struct {
    uint64_t *words;
    size_t remainder_mod_4, factor_mod_4;
} pair;

typedef struct {
    uint64_t low, fraction;
} cox;

static inline void take_digit(cox *sums, uint64_t digit)
{
    sums->low += digit;
    sums->fraction += digit >> (RVMOD_WORD_BITS - RVMOD_ESTIMATE_BITS);
    RVMOD_COUNT(cox_additions, 1);
}

/* Every M_i, and M itself, is 1 modulo 4. */
static inline size_t mod_4(cox sums)
{
    return (sums.low - (sums.fraction >> RVMOD_ESTIMATE_BITS)) % 4;
}

/* v, or v + u, or v - u, divided by 4, or by 2 if that is all that it takes. `out` may be either's.
 */
RVMOD_SPECIALISED pair divided(uint64_t *out, pair v, pair u, step kind, const uint64_t *steps,
                               size_t row_words)
{
    const size_t halves = kind == ALONE ? v.remainder_mod_4 / 2 : 0;
    const size_t factor = v.factor_mod_4 + (kind == SUM          ? u.factor_mod_4
                                            : kind == DIFFERENCE ? 0 - u.factor_mod_4
                                                                 : 0);
    const uint64_t *row = steps + (4 * (kind - halves) + factor % 4) * row_words,
                   *end = row + row_words;
    cox sums[2] = {{0, ROUNDING}, {0, ROUNDING}};
    size_t i = 0;
    do {
        const uint64_t m = row[MODULUS], channel = word_channel(m);
        uint64_t digits[2] = {v.words[i], v.words[i + 1]};
        RVMOD_UNROLLED
        for (size_t k = 0; k < 2; k++) {
            if (kind == SUM)
                digits[k] = word_sum(digits[k], u.words[i + k], m, channel);
            else if (kind == DIFFERENCE)
                digits[k] = word_difference(digits[k], u.words[i + k], m, channel);
            digits[k] = word_mul_add(digits[k], row[SCALE], row[OFFSETS + k], channel);
        }
        RVMOD_UNROLLED
        for (size_t k = 0; k < 2; k++, i++) {
            out[i] = digits[k];
            take_digit(&sums[k], digits[k]);
        }
        row += STEP_WORDS;
    } while (row != end);
    return (pair){out, mod_4(sums[0]), mod_4(sums[1])};
}

/* Out of line, since the first word almost always settles it. */
__attribute__((noinline, cold)) static bool remainder_is(const uint64_t *words, size_t constant,
                                                         const rvmod_plus_minus_system *system)
{
    const uint64_t *wanted = system->constants + constant * system->channels;
    size_t i = 0;
    while (words[2 * i] == wanted[i])
        if (++i == system->channels)
            return true;
    return false;
}

static void write_inverse(uint64_t *z, const uint64_t *words, const rvmod_plus_minus_system *system)
{
    const bool is_negated = remainder_is(words, MINUS_ONE, system);
    for (size_t i = 0; i < system->channels; i++) {
        const uint64_t channel = word_channel(system->moduli[i]);
        const uint64_t factor = words[2 * i + 1], zero = system->constants[i];
        const uint64_t digit =
            is_negated ? word_sub(zero, factor, channel) : word_sub(factor, zero, channel);
        z[i] = word_mul_add(digit, system->cofactors[i], system->p[i], channel);
    }
}

bool rvmod_plus_minus_invert(uint64_t *z, const uint64_t *a, const rvmod_plus_minus_system *system,
                             uint64_t *scratch)
{
    const size_t n = system->channels;
    const uint64_t *constants = system->constants;
    pair u = {scratch, 0, 0}, v = {scratch + 2 * n, 0, 1};
    cox of_p = {0, ROUNDING}, of_a = {0, ROUNDING};
    for (size_t i = 0; i < n; i++) {
        u.words[2 * i] = constants[P * n + i];
        u.words[2 * i + 1] = constants[i];
        v.words[2 * i] = word_mul_add(a[i], system->digit_factors[i], constants[i],
                                      word_channel(system->moduli[i]));
        v.words[2 * i + 1] = constants[ONE * n + i];
        take_digit(&of_p, u.words[2 * i]);
        take_digit(&of_a, v.words[2 * i]);
    }
    u.remainder_mod_4 = mod_4(of_p);
    v.remainder_mod_4 = mod_4(of_a);

    const uint64_t zero = constants[ZERO * n], one = constants[ONE * n],
                   minus_one = constants[MINUS_ONE * n];
    const uint64_t *steps = system->steps;
    const size_t row_words = STEP_WORDS * n;
    /* How many more bits v has lost than u. */
    long lead = 0;
    for (;;) {
        RVMOD_COUNT(iterations, 1);
        while (v.remainder_mod_4 % 2 == 0) {
            if (v.words[0] == zero && remainder_is(v.words, ZERO, system))
                return false;
            lead += 2 - (long)(v.remainder_mod_4 / 2);
            v = divided(v.words, v, u, ALONE, steps, row_words);
        }
        if ((v.words[0] == one && remainder_is(v.words, ONE, system)) ||
            (v.words[0] == minus_one && remainder_is(v.words, MINUS_ONE, system)))
            break;
        /* They swap half of the time, so it is done with masks and not with a branch. */
        const uint64_t swaps = rvmod_here(0 - (uint64_t)(lead > 0));
        const ptrdiff_t apart = (u.words - v.words) & (ptrdiff_t)swaps;
        const pair next = v.remainder_mod_4 != u.remainder_mod_4
                              ? divided(v.words + apart, v, u, SUM, steps, row_words)
                              : divided(v.words + apart, v, u, DIFFERENCE, steps, row_words);
        u.words -= apart;
        u.remainder_mod_4 ^= (u.remainder_mod_4 ^ v.remainder_mod_4) & swaps;
        u.factor_mod_4 ^= (u.factor_mod_4 ^ v.factor_mod_4) & swaps;
        v = next;
        lead += 1 - (2 * lead & (long)swaps);
    }
    write_inverse(z, v.words, system);
    return true;
}
