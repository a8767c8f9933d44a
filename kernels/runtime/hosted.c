/* Linked beside the C library. */
#include <stdio.h>

/* As on a terminal, so that each line appears when it is printed, and survives a crash. */
__attribute__((constructor(101))) static void print_by_lines(void)
{
    (void)setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
}
