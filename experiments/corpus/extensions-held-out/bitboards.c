/* Walks the set bits of sparse words, and looks nibbles up in a register. */
#include "operations.h"

BINARY(xperm4)
BINARY(pack)

static uint64_t reach[64];

uint64_t work(void)
{
    fill_random(reach, sizeof reach);
    uint64_t digest = 0;
    for (int i = 0; i < 500; i++) {
        uint64_t pieces = random_word(), seen = 0;
        for (pieces &= rotate_left(pieces, 9) & rotate_left(pieces, 31); pieces != 0;
             pieces &= pieces - 1) {
            const unsigned square = __builtin_ctzll(pieces);
            seen |= reach[square] & ~pieces;
            if (__builtin_popcountll(seen) > 50)
                seen &= ~(UINT64_C(1) << square);
        }
        digest = xperm4(0x21748fe3da09b65c, digest ^ seen) + pack(seen, i);
    }
    return digest;
}
