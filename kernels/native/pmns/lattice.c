/* A PMNS as the vector back ends take it, and the bounds that they rest on.
 *
 * The generator proves 2 W A^2 < (rho + 1) phi, where operands are below A, A >= rho, and
 * W = 1 + |lambda| (n - 1). So a term of x y is below |lambda| (rho + 1) phi / 2 W. */
#include "backend.h"

static uint64_t size_of(int64_t value) { return value < 0 ? 0 - (uint64_t)value : (uint64_t)value; }

/* The parameters do not state lambda, but gamma^n is that. */
static int64_t find_lambda(const rvmod_pmns_parameters *parameters, const rvmod_modulus *modulus)
{
    mpz_t p, gamma, twice;
    mpz_roinit_n(p, modulus->p, (mp_size_t)modulus->words);
    mpz_roinit_n(gamma, parameters->gamma, (mp_size_t)parameters->words);
    rvmod_begin_integer(twice, modulus->words);
    mpz_powm_ui(twice, gamma, modulus->size, p);
    mpz_mul_2exp(twice, twice, 1);
    if (mpz_cmp(twice, p) > 0)
        mpz_submul_ui(twice, p, 2);
    const int64_t lambda = mpz_get_si(twice) / 2;
    rvmod_wipe_integer(twice);
    return lambda;
}

static bool is_toeplitz(const int64_t *rows, size_t n)
{
    bool is_constant = true;
    for (size_t i = 1; i < n; i++)
        for (size_t j = 1; j < n; j++)
            is_constant &= rows[i * n + j] == rows[(i - 1) * n + j - 1];
    return is_constant;
}

/* The tables of <rvmod/pmns/matrix.h> are transposed, and -1 / G is at the top of its words. */
rvmod_pmns_lattice rvmod_read_lattice(const rvmod_pmns_parameters *parameters,
                                      const rvmod_modulus *modulus, rvmod_block **blocks)
{
    const size_t n = modulus->size;
    int64_t *inverse = (int64_t *)rvmod_reserve(blocks, 2 * n * n), *basis = inverse + n * n;
    rvmod_pmns_lattice lattice = {
        .n = n, .lambda = find_lambda(parameters, modulus), .inverse = inverse, .basis = basis};
    for (size_t j = 0; j < n; j++) {
        uint64_t sum = 1;
        for (size_t i = 0; i < n; i++) {
            inverse[i * n + j] =
                (int64_t)parameters->tables[j * n + i] >> (64 - RVMOD_VECTOR_PHI_BITS);
            basis[i * n + j] = (int64_t)parameters->tables[(n + j) * n + i];
            const uint64_t entry = size_of(basis[i * n + j]);
            lattice.largest = entry > lattice.largest ? entry : lattice.largest;
            sum += entry;
        }
        lattice.rho = sum > lattice.rho ? sum : lattice.rho;
    }
    lattice.is_toeplitz = is_toeplitz(inverse, n) && is_toeplitz(basis, n);
    return lattice;
}

/* A bound on a term of x y, over phi / 2. */
static uint64_t largest_term(const rvmod_pmns_lattice *lattice)
{
    const uint64_t lambda = lattice->lambda == 0 ? 1 : size_of(lattice->lambda);
    return (uint64_t)((rvmod_wide)lambda * (lattice->rho + 1) / (1 + lambda * (lattice->n - 1))) +
           1;
}

/* Let P bound a term. A split halves a block and doubles one factor of its terms, so after s splits
 * a coefficient is the sum of 2^s blocks, each of n / 2^s terms below 2^s P. A rounding errs by
 * 2^-53 of its result, and those results add up to less than P n (n + 9 2^s) / 2. Up to two splits,
 * the sums of factors are exact. Allowing 15/32 leaves room for the errors of the errors. */
bool rvmod_may_split(const rvmod_pmns_lattice *lattice, size_t length, unsigned splits)
{
    const rvmod_wide roundings = length * (length + (9U << splits)) / 2 + 1;
    const rvmod_wide of_multiple =
        lattice->is_toeplitz ? roundings * lattice->largest : (rvmod_wide)lattice->n * lattice->rho;
    const rvmod_wide error = (roundings * largest_term(lattice) + of_multiple) / 2 + lattice->rho;
    const rvmod_wide low_part = (rvmod_wide)(length >> splits)
                                << (rvmod_unit_bits(lattice, length) - 1);
    return error <= UINT64_C(15) << 48 && low_part <= UINT64_C(1) << 51;
}

/* The high part must stay below 2^(51 + u), and the low part within 2^51. Unsplit, the sum is below
 * (rho + 1) 2^51, so 2^(u - 1) <= rho + 1, and rho <= 2^51 / n leaves room for n roundings. For a
 * split block, rvmod_may_split checks that. */
unsigned rvmod_unit_bits(const rvmod_pmns_lattice *lattice, size_t length)
{
    const uint64_t bound = length == 0 ? lattice->rho + 1 : length * largest_term(lattice);
    return 64 - (unsigned)__builtin_clzll(bound);
}
