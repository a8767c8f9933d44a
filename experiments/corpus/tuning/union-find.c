/* Path halving: pointer chasing that writes as it goes. */
#include "corpus.h"

enum { MEMBERS = 5000 };
static uint32_t parents[MEMBERS];

static uint32_t find(uint32_t member)
{
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

uint64_t work(void)
{
    for (uint32_t i = 0; i < MEMBERS; i++)
        parents[i] = i;
    uint64_t joins = 0;
    for (int i = 0; i < MEMBERS; i++) {
        const uint64_t word = random_word();
        const uint32_t a = find((uint32_t)word % MEMBERS), b = find((word >> 32) % MEMBERS);
        joins += a != b;
        parents[a] = b;
    }
    return joins;
}
