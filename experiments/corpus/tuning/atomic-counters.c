/* Atomic updates and fences among plain accesses. */
#include "corpus.h"

static uint64_t counters[64], plain[64];

uint64_t work(void)
{
    uint64_t digest = 0;
    for (int i = 0; i < 1500; i++) {
        const uint64_t word = random_word();
        for (int k = 0; k < 8; k++)
            plain[(word >> 6 * k) & 63] += word;
        digest += __atomic_fetch_add(&counters[word & 63], plain[i & 63], __ATOMIC_RELAXED);
        if (i % 16 == 0)
            __atomic_thread_fence(__ATOMIC_SEQ_CST);
    }
    return digest;
}
