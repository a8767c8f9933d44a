/* Sets a modulus up for the products of product.h. */

enum { FIRST_CACHE_BYTES = 32 << 10 };

static void put(uint64_t *to, int64_t value, bool is_real)
{
    if (is_real)
        *(real *)to = (double)value;
    else
        *to = (uint64_t)value;
}

static uint64_t *matrix_table(const int64_t *rows, size_t n, bool is_real, rvmod_block **blocks)
{
    uint64_t *table = rvmod_reserve(blocks, n * vectors_for(n) * LANES), *next = table;
    for (size_t first = 0, width = 0; first < n; first += width) {
        const size_t most = is_real ? rounded_BLOCK : wrapping_BLOCK;
        width = LANES * block_height(vectors_for(n - first), most);
        for (size_t i = 0; i < n; i++)
            for (size_t j = first; j < first + width; j++)
                put(next++, j < n ? rows[i * n + j] : 0, is_real);
    }
    return table;
}

/* Each diagonal of each block begins a vector. */
TARGET static uint64_t *toeplitz_table(const int64_t *rows, const layout *system, bool is_real,
                                       rvmod_block **blocks)
{
    const size_t n = system->n, length = system->length;
    rvmod_block *temporary = NULL;
    uint64_t *diagonals = rvmod_reserve(&temporary, ROOMS * length);
    uint64_t *spare = diagonals + 2 * length, *split = spare + 2 * length;
    for (size_t i = 0; i < n; i++) {
        put(diagonals + length - i, rows[i * n], is_real);
        put(diagonals + length + i, rows[i], is_real);
    }
    const uint64_t *end = is_real ? (uint64_t *)rounded_split((real *)split, (real *)diagonals,
                                                              length, system->splits, (real *)spare)
                                  : wrapping_split(split, diagonals, length, system->splits, spare);
    const size_t count = (size_t)(end - split);
    uint64_t *table = rvmod_reserve(blocks, count * LANES);
    for (size_t i = 0; i < count; i++)
        ((integers *)table)[i] = *(const integers *)(split + i);
    rvmod_release(temporary);
    return table;
}

TARGET static const place *find_places(rvmod_modulus *modulus, const layout *system)
{
    place *places =
        (place *)rvmod_reserve(&modulus->blocks, system->length * sizeof(place) / 8 / LANES);
    rvmod_block *temporary = NULL;
    const workspace work =
        workspace_in(rvmod_reserve(&temporary, modulus->product_scratch_words), system->length);
    integers *of_zero = (integers *)work.quotient;
    find_sums(of_zero, &work, system);
    const uint64_t half = UINT64_C(1) << (RVMOD_VECTOR_PHI_BITS - 1);
    for (size_t i = 0; i < system->length; i++) {
        place *at = places + i / LANES;
        const uint64_t in_use = at->in_use[i % LANES] = i < system->n ? UINT64_MAX : 0;
        at->offset[i % LANES] = half - of_zero[i / LANES][i % LANES];
        at->residue_mask[i % LANES] = (2 * half - 1) & in_use;
        at->exponent[i % LANES] = WHOLE_BITS - (half & in_use);
    }
    rvmod_release(temporary);
    return places;
}

/* A split is taken if it leaves a tenth fewer products, padding and all. */
static void choose_splits(layout *system, const rvmod_pmns_lattice *lattice)
{
    size_t cost = system->n * system->length;
    for (unsigned splits = 1, blocks = 3; splits <= RVMOD_MOST_SPLITS; splits++, blocks *= 3) {
        const size_t block = vectors_for((system->n + (1U << splits) - 1) >> splits) * LANES;
        if (block >= SHORTEST_BLOCK && 10 * (blocks * block * block) <= 9 * cost &&
            rvmod_may_split(lattice, block << splits, splits)) {
            cost = blocks * block * block;
            system->splits = splits;
            system->length = block << splits;
        }
    }
}

static void prepare(rvmod_modulus *modulus, const rvmod_pmns_lattice *lattice)
{
    const size_t n = lattice->n;
    rvmod_block **blocks = &modulus->blocks;
    layout *system = (layout *)rvmod_reserve(blocks, sizeof *system / 8);
    *system = (layout){.n = n, .length = vectors_for(n) * LANES, .lambda = lattice->lambda};
    choose_splits(system, lattice);
    const bool fits_the_cache = 2 * n * system->length * sizeof(uint64_t) <= FIRST_CACHE_BYTES;
    system->has_diagonals = lattice->is_toeplitz && (system->splits > 0 || !fits_the_cache);
    system->unit_bits = rvmod_unit_bits(lattice, system->splits > 0 ? system->length : 0);
    system->anchor = WHOLE * (double)(INT64_C(1) << system->unit_bits);
    if (system->has_diagonals) {
        system->inverse = toeplitz_table(lattice->inverse, system, false, blocks);
        system->basis = (const real *)toeplitz_table(lattice->basis, system, true, blocks);
    } else {
        system->inverse = matrix_table(lattice->inverse, n, false, blocks);
        system->basis = (const real *)matrix_table(lattice->basis, n, true, blocks);
    }
    modulus->product_scratch_words = ROOMS * (system->length + LANES) + RVMOD_LINE_WORDS;
    system->places = find_places(modulus, system);
    const bool is_small = vectors_for(n) <= SMALL && system->splits == 0;
    const products chosen = n <= TINY  ? tiny_products[n]
                            : is_small ? small_products[vectors_for(n)]
                                       : (products){mul, sqr};
    modulus->mul = chosen.mul;
    modulus->sqr = chosen.sqr;
    modulus->tables = (const uint64_t *)system;
}
