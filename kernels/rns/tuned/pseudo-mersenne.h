/* Base extension on stock RV64: products pile up in three words, and each dot product is reduced
 * once. A merged group is a polynomial in 2^63, so in a target channel it is that polynomial at
 * the small number c, which single-word multiplications can evaluate. */
#include <stdbool.h>

#include "groups.h"
#include "lazy-dot.h"

enum { ROWS = 2, TOP_SHIFT = 32 };

/* Writes each coefficient of a group in radix 2^63 as its low word and its top bits. */
RVMOD_SPECIALISED void split_group(uint64_t *coefficients, const uint64_t *words, size_t size)
{
    RVMOD_UNROLLED
    for (size_t place = 0; place < size; place++) {
        const bool is_last = place + 1 == size;
        const uint64_t spill = place == 0 ? 0 : words[place - 1] >> (64 - place);
        const uint64_t low = (words[place] << place | spill) & (is_last ? UINT64_MAX : WORD_MASK);
        coefficients[2 * place] = low;
        coefficients[2 * place + 1] =
            is_last ? words[place] >> (TOP_SHIFT - place) : low >> TOP_SHIFT;
    }
}

/* For each row, a word congruent to the group. The polynomial is evaluated twice: modulo 2^64,
 * and on the top bits, which gives a quotient by m that is at most one too small. The host checks
 * that bound. */
RVMOD_SPECIALISED void group_residues(uint64_t *residues, const uint64_t *coefficients,
                                      const uint64_t *m, size_t rows, size_t size)
{
    uint64_t values[2 * ROWS]; /* the low word, then the top bits, of each row */
    RVMOD_UNROLLED
    for (size_t k = 0; k < 2 * rows; k++)
        values[k] = coefficients[2 * (size - 1) + k / rows];
    RVMOD_UNROLLED
    for (size_t place = size - 1; place-- > 0;) {
        uint64_t addends[2];
        RVMOD_UNROLLED
        for (size_t k = 0; k < 2 * rows; k++) {
            values[k] = rvmod_here(values[k] * word_offset(m[k % rows]));
            if (k < 2)
                addends[k] = rvmod_here(coefficients[2 * place + k]);
        }
        RVMOD_UNROLLED
        for (size_t k = 0; k < 2 * rows; k++)
            values[k] = rvmod_here(values[k] + addends[k / rows]);
    }
    RVMOD_UNROLLED
    for (size_t row = 0; row < rows; row++)
        values[rows + row] = rvmod_here(values[rows + row] >> (63 - TOP_SHIFT));
    RVMOD_UNROLLED
    for (size_t row = 0; row < rows; row++)
        values[rows + row] = rvmod_here(values[rows + row] * m[row]);
    RVMOD_UNROLLED
    for (size_t row = 0; row < rows; row++)
        residues[row] = rvmod_here(values[row] - values[rows + row]);
}

RVMOD_SPECIALISED const uint64_t *extend_rows(uint64_t *sums, const uint64_t *moduli,
                                              const uint64_t *table, const uint64_t *groups,
                                              size_t count, size_t rows, size_t size)
{
    const size_t stride = size == 1 ? 1 : 2 * size;
    const uint64_t *end = groups + count * stride;
    const size_t batch = batch_of(size);
    uint64_t m[ROWS];
    triple totals[ROWS];
    RVMOD_UNROLLED
    for (size_t row = 0; row < rows; row++) {
        m[row] = moduli[row];
        totals[row] = (triple){sums[row], 0, 0};
    }
    do {
        uint64_t low[LARGEST_BATCH * ROWS], high[LARGEST_BATCH * ROWS];
        RVMOD_UNROLLED
        for (size_t k = 0; k < batch; k++, groups += stride) {
            if (size > 1)
                group_residues(low + k * rows, groups, m, rows, size);
            RVMOD_UNROLLED
            for (size_t row = 0; size == 1 && row < rows; row++)
                low[k * rows + row] = groups[0];
        }
        uint64_t weight = rvmod_here(table[0]), next_weight = rvmod_here(table[1]);
        RVMOD_UNROLLED
        for (size_t k = 0; k < batch * rows; k++) {
            high[k] = rvmod_here(rvmod_mul_high(low[k], weight));
            low[k] = rvmod_here(low[k] * weight);
            weight = next_weight;
            if (k + 2 < batch * rows)
                next_weight = rvmod_here(table[k + 2]);
        }
        table += batch * rows;
        RVMOD_UNROLLED
        for (size_t row = 0; row < rows; row++) {
            rvmod_wide sum = 0;
            RVMOD_UNROLLED
            for (size_t k = row; k < batch * rows; k += rows) {
                const rvmod_wide product = (rvmod_wide)high[k] << 64 | low[k];
                RVMOD_ASSERT(!HAS_SPARE_BIT || sum + product >= sum);
                if (HAS_SPARE_BIT)
                    sum += product;
                else
                    accumulate(&totals[row], product);
            }
            accumulate(&totals[row], sum);
        }
    } while (groups != end);
    RVMOD_UNROLLED
    for (size_t row = 0; row < rows; row++)
        totals[row].low = reduce_triple(totals[row], m[row]);
    RVMOD_UNROLLED
    for (size_t row = 0; row < rows; row++)
        sums[row] = totals[row].low;
    return table;
}

RVMOD_SPECIALISED void extend_groups(uint64_t *sums, uint64_t *digits,
                                     const rvmod_rns_extension *extension, size_t n, size_t size)
{
    const size_t count = extension->groups;
    uint64_t *groups = size == 1 ? digits : digits + count * size;
    for (size_t group = 0; size > 1 && group < count; group++) {
        uint64_t words[LARGEST_GROUP];
        merge_group(words, digits + group * size, extension->cofactors + group * size * (size - 1),
                    size);
        split_group(groups + 2 * group * size, words, size);
    }
    const uint64_t *table = extension->table, *moduli = extension->moduli;
    size_t j = 0;
    for (; j + ROWS <= n; j += ROWS)
        table = extend_rows(sums + j, moduli + j, table, groups, count, ROWS, size);
    for (; j < n; j++)
        table = extend_rows(sums + j, moduli + j, table, groups, count, 1, size);
}

static void extend(uint64_t *sums, uint64_t *digits, const rvmod_rns_extension *extension, size_t n)
{
    pad_digits(digits, extension, n);
    if (extension->group_size == 1)
        extend_groups(sums, digits, extension, n, 1);
    else if (extension->group_size == 3)
        extend_groups(sums, digits, extension, n, 3);
    else
        extend_groups(sums, digits, extension, n, LARGEST_GROUP);
}
