/* Straight-line code that overflows the instruction cache. */
#include "corpus.h"

uint64_t work(void)
{
    uint64_t a = random_word(), b = 1;
    for (int round = 0; round < 8; round++)
        __asm__ volatile(".rept 4000\n xori %1, %0, 99\n addi %0, %0, 321\n mul t0, %0, %1\n .endr"
                         : "+r"(a), "+r"(b)
                         :
                         : "t0");
    return a ^ b;
}
