/* Kaliski's binary inverse, which takes out all of a remainder's low zeros at once.
 * Throughout, a r = +-u 2^k and a s = -+v 2^k modulo p, and u s + v r = p bounds r and s. */
#include <rvmod/inversion.h>
#include <rvmod/wide.h>

#define DIGIT_MASK ((UINT64_C(1) << RVMOD_DIGIT_BITS) - 1)

/* u = (u - (v & mask)) / 2^shift */
static inline void shrink(uint64_t *u, const uint64_t *v, size_t length, uint64_t mask,
                          unsigned shift)
{
    int64_t difference = (int64_t)(u[0] - (v[0] & mask));
    for (size_t i = 1; i < length; i++) {
        const uint64_t low = ((uint64_t)difference & DIGIT_MASK) >> shift;
        difference = (int64_t)(u[i] - (v[i] & mask)) + (difference >> RVMOD_DIGIT_BITS);
        u[i - 1] = (low | (uint64_t)difference << (RVMOD_DIGIT_BITS - shift)) & DIGIT_MASK;
    }
    RVMOD_ASSERT(difference >= 0);
    u[length - 1] = (uint64_t)difference >> shift;
}

/* r += s & mask, then s *= 2^shift. Returns the length, which grows as they do. */
static inline size_t grow(uint64_t *r, uint64_t *s, size_t length, uint64_t mask, unsigned shift)
{
    uint64_t sum = 0, spill = 0;
    for (size_t i = 0; i < length; i++) {
        const uint64_t digit = s[i];
        sum = r[i] + (digit & mask) + (sum >> RVMOD_DIGIT_BITS);
        r[i] = sum & DIGIT_MASK;
        s[i] = (digit << shift & DIGIT_MASK) | spill;
        spill = digit >> (RVMOD_DIGIT_BITS - shift);
    }
    if ((spill | sum >> RVMOD_DIGIT_BITS) == 0)
        return length;
    r[length] = sum >> RVMOD_DIGIT_BITS;
    s[length] = spill;
    return length + 1;
}

/* z = z / 2^bits mod p, by Montgomery's steps. */
static void take_out_twos(uint64_t *z, size_t bits, const rvmod_multiword_system *system)
{
    while (bits > 0) {
        const unsigned shift = bits < RVMOD_DIGIT_BITS ? bits : RVMOD_DIGIT_BITS,
                       rest = RVMOD_DIGIT_BITS - shift;
        const uint64_t quotient = (z[0] << rest) * system->inverse[0] & DIGIT_MASK;
        rvmod_wide sum = 0;
        for (size_t i = 0; i < system->digits; i++) {
            sum += ((rvmod_wide)z[i] << rest) + (rvmod_wide)quotient * system->modulus[i];
            if (i > 0)
                z[i - 1] = (uint64_t)sum & DIGIT_MASK;
            sum >>= RVMOD_DIGIT_BITS;
        }
        z[system->digits - 1] = (uint64_t)sum;
        bits -= shift;
    }
}

bool rvmod_binary_invert(uint64_t *z, const uint64_t *a, const rvmod_multiword_system *system,
                         uint64_t *scratch)
{
    const size_t n = system->digits;
    uint64_t *u = scratch, *v = u + n, *r = v + n, *s = r + n, any = 0;
    for (size_t i = 0; i < n; i++) {
        any |= u[i] = a[i];
        v[i] = system->modulus[i];
        r[i] = i == 0;
        s[i] = 0;
    }
    size_t length = n, factor_length = 1, twos = 0;
    bool is_negated = false;
    while (any != 0) {
        const uint64_t mask = 0 - u[0] % 2;
        length -= length > 1 && (u[length - 1] | v[length - 1]) == 0;
        size_t top = length - 1;
        while (top > 0 && u[top] == v[top])
            top--;
        if (u[top] == v[top])
            break;
        if (mask != 0 && u[top] < v[top]) {
            uint64_t *const larger = v, *const its_factor = s;
            v = u, u = larger, s = r, r = its_factor;
            is_negated = !is_negated;
        }
        unsigned shift = 1;
        for (uint64_t low = (u[0] - (v[0] & mask)) >> 1 | UINT64_C(1) << 58; low % 2 == 0;
             low >>= 1)
            shift++;
        shrink(u, v, length, mask, shift);
        factor_length = grow(r, s, factor_length, mask, shift);
        RVMOD_ASSERT(factor_length <= n);
        twos += shift;
    }
    uint64_t above_one = v[0] ^ 1;
    for (size_t i = 0; i < n; i++) {
        above_one |= i > 0 ? v[i] : 0;
        z[i] = is_negated ? s[i] : r[i];
    }
    take_out_twos(z, twos, system);
    return above_one == 0;
}
