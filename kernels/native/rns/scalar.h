/* Makes the back end BACKEND, called NAME, from the kernel that the simulators run. */
#define RVMOD_WORDS "words/pseudo-mersenne.h"
#define JOINED(first, second) first##second
#define KERNEL_OF(backend) JOINED(backend, _kernel)
#define rvmod_rns_mul KERNEL_OF(BACKEND)

#include "backend.h"

#include "rns.c" /* NOLINT(bugprone-suspicious-include) */

static bool is_available(void) { return true; }

static void mul(uint64_t *z, const uint64_t *x, const uint64_t *y, const uint64_t *tables,
                uint64_t *scratch)
{
    rvmod_rns_mul(z, x, y, (const rvmod_rns_system *)tables, scratch);
}

const rvmod_rns_backend BACKEND = {.name = NAME,
                                   .word_bits = RVMOD_WORD_BITS,
                                   .lanes = 1,
                                   .is_available = is_available,
                                   .mul = mul};
