/* A hash with a wide state, multiplications and 64-bit rotations. */
#include "corpus.h"

enum { LANES = 25 };

uint64_t work(void)
{
    uint64_t state[LANES];
    fill_random(state, sizeof state);
    for (int round = 0; round < 400; round++) {
        uint64_t parity[5] = {0};
        for (int i = 0; i < LANES; i++)
            parity[i % 5] ^= state[i];
        for (int i = 0; i < LANES; i++)
            state[i] = rotate_left(state[i] ^ parity[(i + 4) % 5], 7 * i % 63 + 1) * 0x100000001b3 +
                       (~state[(i + 1) % LANES] & state[(i + 2) % LANES]);
    }
    return state[0];
}
