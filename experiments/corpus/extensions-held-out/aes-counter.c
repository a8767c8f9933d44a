/* AES rounds on counter blocks, each then folded into a carry-less hash. */
#include "operations.h"

BINARY(aes64es)
BINARY(aes64esm)
BINARY(clmul)
BINARY(clmulh)
UNARY(brev8)

static uint64_t keys[11][2], blocks[400][2];

uint64_t work(void)
{
    fill_random(keys, sizeof keys);
    uint64_t hash = 0;
    for (uint64_t counter = 0; counter < 400; counter++) {
        uint64_t low = counter ^ keys[0][0], high = keys[0][1];
        for (int round = 1; round < 10; round++) {
            const uint64_t next = aes64esm(low, high) ^ keys[round][0];
            high = aes64esm(high, low) ^ keys[round][1], low = next;
        }
        blocks[counter][0] ^= aes64es(low, high) ^ keys[10][0];
        blocks[counter][1] ^= aes64es(high, low) ^ keys[10][1];
        hash ^= brev8(blocks[counter][0] ^ blocks[counter][1]);
        hash = clmul(hash, keys[0][0]) ^ clmul(clmulh(hash, keys[0][0]), 0x1b);
    }
    return hash;
}
