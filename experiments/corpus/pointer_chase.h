/* The body of the pointer-chasing programs, which define LINES and STEPS. */
#include "corpus.h"

static struct {
    uint64_t next, padding[7];
} lines[LINES];

/* NOLINTNEXTLINE(misc-definitions-in-headers) */
uint64_t work(void)
{ /* This generator has full period, so the lines form one cycle. */
    for (uint64_t i = 0; i < LINES; i++)
        lines[i].next = (i * 1664525 + 1013904223) % LINES;
    uint64_t line = 0;
    for (int i = 0; i < STEPS; i++)
        line = lines[line].next;
    return line;
}
