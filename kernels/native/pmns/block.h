/* A vector times some columns of a matrix, whose sums stay in registers. This is included once for
 * each kind of arithmetic, after:
 *   KIND(name)                  that kind's name for each thing
 *   KIND(word), KIND(vector)    one factor, and LANES of them
 *   KIND(sum), KIND(result)     a vector of sums while they grow, and afterwards
 *   KIND(start), KIND(spread), KIND(with_product), KIND(total), KIND(plus)
 *   KIND(BLOCK), KIND(CHAINS)   the most sums in registers, and the fewest that keep the units busy
 */

/* Adds `ways` inputs, each to sums of its own. */
TARGET RVMOD_SPECIALISED void KIND(add_rows)(KIND(sum) sums[][KIND(BLOCK)], const KIND(word) * v,
                                             const KIND(word) * row, ptrdiff_t down,
                                             ptrdiff_t across, size_t height, size_t ways)
{
    RVMOD_UNROLLED
    for (size_t way = 0; way < ways; way++, row += down) {
        const KIND(vector) factor = KIND(spread)(v[way]);
        RVMOD_UNROLLED
        for (size_t k = 0; k < height; k++)
            sums[way][k] =
                KIND(with_product)(sums[way][k], factor, *(const KIND(vector) *)(row + k * across));
    }
}

/* Rows are `down` words apart, and the vectors of a row `across`. */
TARGET RVMOD_SPECIALISED void KIND(block)(KIND(result) * out, const KIND(word) * v,
                                          const KIND(word) * rows, ptrdiff_t down, ptrdiff_t across,
                                          size_t n, size_t height, const layout *system)
{
    const size_t ways = 2 * height < KIND(CHAINS) ? MOST_WAYS : height < KIND(CHAINS) ? 2 : 1;
    KIND(sum) sums[MOST_WAYS][KIND(BLOCK)];
    RVMOD_UNROLLED
    for (size_t k = 0; k < ways * height; k++)
        sums[k % ways][k / ways] = KIND(start)(system);
    RVMOD_ROLLED
    for (const KIND(word) *end = v + n / ways * ways; v != end;
         v += ways, rows += (ptrdiff_t)ways * down) {
        /* Or GCC would keep diagonals for later rows, in registers that it lacks. */
        __asm__("" : "+r"(rows));
        KIND(add_rows)(sums, v, rows, down, across, height, ways);
    }
    RVMOD_UNROLLED
    for (size_t way = 0; way + 1 < ways; way++)
        if (way < n % ways)
            KIND(add_rows)(sums + way, v + way, rows + (ptrdiff_t)way * down, 0, across, height, 1);
    RVMOD_UNROLLED
    for (size_t k = 0; k < height; k++) {
        KIND(result) total = KIND(total)(sums[ways - 1][k], system);
        RVMOD_UNROLLED
        for (size_t way = ways - 1; way > 0; way--)
            total = KIND(plus)(total, KIND(total)(sums[way - 1][k], system));
        out[k] = total;
    }
}
