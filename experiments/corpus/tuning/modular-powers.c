/* Square and multiply with mulmod, branching on the exponent. */
#include <rvmod/intrinsics.h>

#include "corpus.h"

uint64_t work(void)
{
    uint64_t digest = 0;
    for (int i = 0; i < 250; i++) {
        const uint64_t m = random_word() | 1;
        uint64_t base = 2, power = 1;
        for (uint64_t exponent = m - 1; exponent != 0; exponent >>= 1) {
            if (exponent & 1)
                power = mulmod(power, base, m);
            base = mulmod(base, base, m);
        }
        digest = addmod(digest, power, m);
    }
    return digest;
}
