/* Wide loads of narrow stores, which cannot be forwarded. */
#include "corpus.h"

static volatile union {
    uint8_t bytes[256];
    uint32_t words[64];
    uint64_t doubles[32];
} buffer;

uint64_t work(void)
{
    uint64_t digest = 0;
    for (unsigned i = 0; i < 6000; i++) {
        buffer.bytes[i * 7 % 256] = (uint8_t)digest;
        digest += buffer.doubles[i * 7 % 256 / 8];
        buffer.doubles[i % 32] = digest * 3;
        digest ^= buffer.words[2 * (i % 32) + 1];
    }
    return digest;
}
