/* Runs a workload's rounds and writes a record of words: the last round's cycles and
 * instructions, the result, and a checksum of them all. With RVMOD_COLD the first round's cycles
 * follow the result. */
#include <rvmod/runtime.h>

#include "workload.h"

#if !defined(__riscv)
/* x86 has no instruction counter. This is gem5's exit operation: the script notes the count
 * and carries on. */
static uint64_t rvmod_instructions(void)
{
    __asm__ volatile(".byte 0x0f, 0x04\n\t.word 0x21" : : "D"(0UL) : "rax", "memory");
    return 0;
}
#endif

static uint64_t write_and_sum(const uint64_t *words, size_t count, uint64_t checksum)
{
    rvmod_write(words, count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        checksum = 31 * checksum + words[i];
    return checksum;
}

int main(void)
{
    /* Every round is timed, so that the timing code is as warm as the kernel. */
    uint64_t counts[2] = {0, 0};
#ifdef RVMOD_COLD
    uint64_t cold = 0;
#endif
    for (size_t round = 0; round < workload_rounds; round++) {
        const uint64_t instructions = rvmod_instructions();
        const uint64_t cycles = rvmod_cycles();
        workload_step();
        counts[0] = rvmod_cycles() - cycles;
        counts[1] = rvmod_instructions() - instructions;
#ifdef RVMOD_COLD
        cold = round == 0 ? counts[0] : cold;
#endif
    }
    uint64_t checksum = write_and_sum(counts, 2, 1);
    checksum = write_and_sum(workload_result, workload_result_words, checksum);
#ifdef RVMOD_COLD
    checksum = write_and_sum(&cold, 1, checksum);
#endif
    rvmod_write(&checksum, sizeof checksum);
    return 0;
}
