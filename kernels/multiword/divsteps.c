/* Bernstein and Yang's constant-time inverse, with delta starting at one half.
 * Throughout, d a = f and e a = g modulo p; f is odd, and d and e lie between -2 p and p.
 * Numbers are signed: every digit but the top one is positive. */
#include <rvmod/inversion.h>
#include <rvmod/wide.h>

__extension__ typedef __int128 signed_wide;

#define DIGIT_MASK ((UINT64_C(1) << RVMOD_DIGIT_BITS) - 1)

enum { BATCHES = 3, STEPS = RVMOD_DIGIT_BITS / BATCHES, FIELD = STEPS + 1 };

/* After k steps, f and g are (u f + v g) / 2^k and (q f + r g) / 2^k, or both the opposite. */
typedef struct {
    int64_t u, v, q, r;
} matrix;

static inline int64_t lowest_field(int64_t word)
{
    return (int64_t)((uint64_t)word << (64 - 2 * FIELD)) >> (64 - FIELD);
}

static inline int64_t highest_field(int64_t word)
{
    return (word + (INT64_C(1) << (2 * FIELD - 1))) >> 2 * FIELD;
}

/* A word holds the low bits of f or g, and above them its row of the matrix, so that one operation
 * serves all three. The rows are negated, since an entry can be 1 but never -1.
 * `zeta` is -delta - 1/2. */
static inline matrix batch_of_steps(int64_t *zeta, uint64_t low_f, uint64_t low_g)
{
    const uint64_t mask = (UINT64_C(1) << STEPS) - 1;
    int64_t f = (int64_t)(low_f & mask) - (INT64_C(1) << (STEPS + FIELD));
    int64_t g = (int64_t)(low_g & mask) - (INT64_C(1) << (STEPS + 2 * FIELD));
    _Pragma("GCC unroll 20") for (size_t step = 0; step < STEPS; step++)
    {
        RVMOD_ASSERT(f % 2 != 0);
        const int64_t may_swap = *zeta >> 63, is_odd = -(g & 1), swaps = may_swap & is_odd;
        g += ((f ^ may_swap) - may_swap) & is_odd;
        *zeta = (*zeta ^ swaps) - 1;
        f += g & swaps;
        g >>= 1;
    }
    f += INT64_C(1) << STEPS;
    g += INT64_C(1) << STEPS;
    return (matrix){lowest_field(f), highest_field(f), lowest_field(g), highest_field(g)};
}

static matrix digit_of_steps(int64_t *zeta, uint64_t f, uint64_t g)
{
    matrix all = {1, 0, 0, 1};
    for (size_t batch = 0; batch < BATCHES; batch++) {
        const matrix t = batch_of_steps(zeta, f, g);
        const uint64_t next_f = ((uint64_t)t.u * f + (uint64_t)t.v * g) >> STEPS;
        g = ((uint64_t)t.q * f + (uint64_t)t.r * g) >> STEPS;
        f = next_f;
        all = (matrix){t.u * all.u + t.v * all.q, t.u * all.v + t.v * all.r,
                       t.q * all.u + t.r * all.q, t.q * all.v + t.r * all.r};
    }
    return all;
}

/* (x, y) = (t (x, y) + (m, k) p) / 2^60, which is exact. With no p, m and k are left out. */
RVMOD_SPECIALISED void transform(int64_t *x, int64_t *y, matrix t, const uint64_t *p, int64_t m,
                                 int64_t k, size_t n)
{
    signed_wide first = 0, second = 0;
    for (size_t i = 0; i < n; i++) {
        first += (signed_wide)t.u * x[i] + (signed_wide)t.v * y[i];
        second += (signed_wide)t.q * x[i] + (signed_wide)t.r * y[i];
        if (p != NULL) {
            first += (signed_wide)m * (int64_t)p[i];
            second += (signed_wide)k * (int64_t)p[i];
        }
        RVMOD_ASSERT(i > 0 || ((uint64_t)(first | second) & DIGIT_MASK) == 0);
        if (i > 0) {
            x[i - 1] = (int64_t)((uint64_t)first & DIGIT_MASK);
            y[i - 1] = (int64_t)((uint64_t)second & DIGIT_MASK);
        }
        first >>= RVMOD_DIGIT_BITS;
        second >>= RVMOD_DIGIT_BITS;
    }
    x[n - 1] = (int64_t)first;
    y[n - 1] = (int64_t)second;
    RVMOD_ASSERT(p == NULL || (first <= (int64_t)p[n - 1] && first >= -2 * (int64_t)p[n - 1] - 2));
}

/* The multiple of p that clears the low digit of u d + v e. It first adds p to whichever of d and
 * e is negative, which keeps the result in their range. */
static inline int64_t clearing(int64_t u, int64_t v, const int64_t *d, const int64_t *e,
                               const rvmod_multiword_system *system)
{
    const size_t top = system->digits - 1;
    const int64_t m = (u & d[top] >> 63) + (v & e[top] >> 63);
    const uint64_t low = (uint64_t)u * (uint64_t)d[0] + (uint64_t)v * (uint64_t)e[0];
    return m - (int64_t)(((uint64_t)m - system->inverse[0] * low) & DIGIT_MASK);
}

/* x = (x + (2 p & raise)) or its opposite, as the masks say. */
static void adjust(int64_t *x, int64_t negate, int64_t raise, const rvmod_multiword_system *system)
{
    int64_t sum = 0;
    for (size_t i = 0; i < system->digits; i++) {
        sum >>= RVMOD_DIGIT_BITS;
        sum += ((x[i] + (2 * (int64_t)system->modulus[i] & raise)) ^ negate) - negate;
        x[i] = i + 1 < system->digits ? (int64_t)((uint64_t)sum & DIGIT_MASK) : sum;
    }
}

/* Wuille's bound on the steps that bring g to zero. */
static size_t steps_for(const rvmod_multiword_system *system)
{
    size_t top = system->digits - 1;
    top -= system->modulus[top] == 0;
    size_t bits = top * RVMOD_DIGIT_BITS;
    for (uint64_t rest = system->modulus[top]; rest != 0; rest >>= 1)
        bits++;
    return (45907 * bits + 26313) / 19929;
}

bool rvmod_divsteps_invert(uint64_t *z, const uint64_t *a, const rvmod_multiword_system *system,
                           uint64_t *scratch)
{
    const size_t n = system->digits, steps = steps_for(system);
    int64_t *f = (int64_t *)scratch, *g = f + n, *d = g + n, *e = d + n, zeta = -1;
    for (size_t i = 0; i < n; i++) {
        f[i] = (int64_t)system->modulus[i];
        g[i] = (int64_t)a[i];
        d[i] = 0;
        e[i] = i == 0;
    }
    for (size_t done = 0; done < steps; done += RVMOD_DIGIT_BITS) {
        const matrix t = digit_of_steps(&zeta, (uint64_t)f[0], (uint64_t)g[0]);
        transform(f, g, t, NULL, 0, 0, n);
        transform(d, e, t, system->modulus, clearing(t.u, t.v, d, e, system),
                  clearing(t.q, t.r, d, e, system), n);
    }
    const int64_t is_negative = f[n - 1] >> 63;
    adjust(f, is_negative, 0, system);
    adjust(d, is_negative, 0, system);
    adjust(d, 0, d[n - 1] >> 63, system);
    int64_t above_one = 0;
    for (size_t i = 0; i < n; i++) {
        RVMOD_ASSERT(g[i] == 0);
        above_one |= f[i] ^ (i == 0);
        z[i] = (uint64_t)d[i];
    }
    return above_one == 0;
}
