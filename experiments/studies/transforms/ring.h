/* The ring Z_q[x] / (x^DEGREE + 1), chosen by -DMLKEM, -DMLDSA or -DHE.
 *
 * LAYERS is the depth of its transform, and each root has the order 2^(LAYERS + 1).
 * A coefficient holds any number below ROOM * q. */
#ifndef RING_H
#define RING_H

#include <stdint.h>

__extension__ typedef unsigned __int128 u128;

struct limb {
    uint64_t q, root;
};

#if defined(HE)
typedef uint64_t coefficient;
typedef u128 double_coefficient;
enum { DEGREE = 4096, LAYERS = 12, ROOM = 16 };
static const struct limb LIMBS[] = {{0xfffffffffffc001, 0x5fd601f95c9428a},
                                    {0xffffffffffe8001, 0x57cfc44ee8eaaf0}};
#elif defined(MLDSA)
typedef uint32_t coefficient;
typedef uint64_t double_coefficient;
enum { DEGREE = 256, LAYERS = 8, ROOM = 512 };
static const struct limb LIMBS[] = {{8380417, 1753}};
#else
/* ML-KEM has no root of order 512, so its transform ends at pairs of coefficients. */
typedef uint16_t coefficient;
typedef uint64_t double_coefficient;
enum { DEGREE = 256, LAYERS = 7, ROOM = 19 };
static const struct limb LIMBS[] = {{3329, 17}};
#endif

#endif
