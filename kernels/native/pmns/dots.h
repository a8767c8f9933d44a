/* A vector times a whole matrix, from the blocks of block.h. This too is included once for each
 * kind. KIND(STEP) is the words from one diagonal of a Toeplitz matrix to the next: 1, or LANES if
 * each has a vector of its own, so that loads are aligned. */
#define WORD KIND(word)
#define VECTOR KIND(vector)
#define RESULT KIND(result)

/* The table has one block of columns after another, each with a row for every input. */
TARGET static inline void KIND(by_matrix)(RESULT *out, const WORD *v, const WORD *table,
                                          const layout *system)
{
    const size_t n = system->n;
    for (size_t vectors = vectors_for(n); vectors > 0;) {
        const size_t taken = block_height(vectors, KIND(BLOCK));
        WITH_CONSTANT(height, taken, KIND(BLOCK),
                      KIND(block)(out, v, table, height * LANES, LANES, n, height, system));
        vectors -= taken, out += taken, table += taken * LANES * n;
    }
}

/* Either kind of table, for a constant number of vectors that makes two blocks at most. */
TARGET RVMOD_SPECIALISED void KIND(short)(RESULT *out, const WORD *v, const WORD *table,
                                          size_t vectors, bool is_toeplitz, const layout *system)
{
    const size_t n = system->n, first = block_height(vectors, KIND(BLOCK)), rest = vectors - first;
    const ptrdiff_t first_down = is_toeplitz ? -1 : (ptrdiff_t)first * LANES;
    const ptrdiff_t rest_down = is_toeplitz ? -1 : (ptrdiff_t)rest * LANES;
    KIND(block)(out, v, table, first_down, LANES, n, first, system);
    table += first * LANES * (is_toeplitz ? 1 : n);
    if (rest > 0)
        KIND(block)(out + first, v, table, rest_down, LANES, n, rest, system);
}

/* out[j] = the sum of v[i] diagonal[j - i]. */
TARGET __attribute__((noinline)) static void KIND(by_diagonals)(RESULT *out, const WORD *v,
                                                                const WORD *diagonal, size_t n,
                                                                size_t vectors,
                                                                const layout *system)
{
    enum { ACROSS = LANES * KIND(STEP) };
    while (vectors > 0) {
        const size_t taken = block_height(vectors, KIND(BLOCK));
        WITH_CONSTANT(height, taken, KIND(BLOCK),
                      KIND(block)(out, v, diagonal, -KIND(STEP), ACROSS, n, height, system));
        vectors -= taken, out += taken, diagonal += taken * ACROSS;
    }
}

/* Writes the 3^splits blocks that a Toeplitz matrix splits into, as <rvmod/pmns/toeplitz.h> has it,
 * each as its diagonals from -n to n - 1, and returns their end. A block is whole vectors, and
 * `spare` has 2 n words. */
/* NOLINTNEXTLINE(misc-no-recursion) */
TARGET static WORD *KIND(split)(WORD *blocks, const WORD *diagonals, size_t n, unsigned splits,
                                WORD *spare)
{
    if (splits == 0) {
        for (size_t k = 0; k < 2 * n / LANES; k++)
            ((VECTOR *)blocks)[k] = ((const VECTOR *)diagonals)[k];
        return blocks + 2 * n;
    }
    const VECTOR *middle = (const VECTOR *)(diagonals + n / 2);
    for (size_t part = 0; part < 3; part++) {
        const VECTOR *side = (const VECTOR *)(diagonals + part / 2 * n);
        WORD *out = splits == 1 ? blocks : spare;
        for (size_t k = 0; k < n / LANES; k++) {
            if (part == 0)
                ((VECTOR *)out)[k] = middle[k];
            else
                ((VECTOR *)out)[k] = side[k] - middle[k];
        }
        blocks =
            splits == 1 ? blocks + n : KIND(split)(blocks, spare, n / 2, splits - 1, spare + n);
    }
    return blocks;
}

/* Multiplies by those blocks, and returns their end. `spare` has 3 n words. */
/* NOLINTNEXTLINE(misc-no-recursion) */
TARGET static const WORD *KIND(by_blocks)(RESULT *out, const WORD *v, const WORD *blocks, size_t n,
                                          unsigned splits, void *spare, const layout *system)
{
    if (splits == 0) {
        KIND(by_diagonals)(out, v, blocks + n * KIND(STEP), n, n / LANES, system);
        return blocks + 2 * n * KIND(STEP);
    }
    const size_t half = n / 2, vectors = half / LANES;
    VECTOR *both = spare;
    RESULT *shared = (RESULT *)(both + vectors), *rest = shared + vectors;
    for (size_t k = 0; k < vectors; k++)
        both[k] = ((const VECTOR *)v)[k] + ((const VECTOR *)v)[vectors + k];
    blocks = KIND(by_blocks)(shared, (const WORD *)both, blocks, half, splits - 1, rest, system);
    blocks = KIND(by_blocks)(out, v + half, blocks, half, splits - 1, rest, system);
    blocks = KIND(by_blocks)(out + vectors, v, blocks, half, splits - 1, rest, system);
    for (size_t k = 0; k < vectors; k++) {
        out[k] = KIND(plus)(out[k], shared[k]);
        out[vectors + k] = KIND(plus)(out[vectors + k], shared[k]);
    }
    return blocks;
}

#undef WORD
#undef VECTOR
#undef RESULT
#undef KIND
