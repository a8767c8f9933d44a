/* Linear probing in a table larger than the L2. */
#include "corpus.h"

enum { SLOT_BITS = 16 };
static uint64_t slots[1 << SLOT_BITS];

uint64_t work(void)
{
    uint64_t probes = 0;
    for (int i = 0; i < 6000; i++) {
        const uint64_t key = (random_word() & 8191) + 1;
        size_t slot = key * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS);
        for (; slots[slot] != 0 && slots[slot] != key; probes++)
            slot = (slot + 1) % (1 << SLOT_BITS);
        probes += slots[slot] == key;
        slots[slot] = key;
    }
    return probes;
}
