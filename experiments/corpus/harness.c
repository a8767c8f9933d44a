/* Times one validation program, and writes its cycles, instructions and digest as three words. */
#include <rvmod/runtime.h>

#include "corpus.h"

static uint64_t generator = 0x9e3779b97f4a7c15;

uint64_t random_word(void)
{
    generator ^= generator << 13;
    generator ^= generator >> 7;
    generator ^= generator << 17;
    return generator;
}

void fill_random(void *bytes, size_t count)
{
    unsigned char *next = bytes;
    for (uint64_t word = 0; count > 0; count--, word >>= 8) {
        if (count % 8 == 0)
            word = random_word();
        *next++ = (unsigned char)word;
    }
}

int main(void)
{
    const uint64_t instructions = rvmod_instructions(), cycles = rvmod_cycles();
    const uint64_t digest = work();
    const uint64_t elapsed = rvmod_cycles() - cycles;
    const uint64_t record[] = {elapsed, rvmod_instructions() - instructions, digest};
    rvmod_write(record, sizeof record);
    return 0;
}
