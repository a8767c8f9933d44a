/* Calls through function pointers, in a pattern and at random. */
#include "corpus.h"

static uint64_t twice(uint64_t x) { return 2 * x + 1; }
static uint64_t mixed(uint64_t x) { return x ^ x >> 9; }
static uint64_t squared(uint64_t x) { return x * x + 7; }
static uint64_t salted(uint64_t x) { return x + random_word(); }

static uint64_t (*const volatile steps[])(uint64_t) = {twice, mixed, squared, salted};

uint64_t work(void)
{
    uint64_t value = 1;
    for (int i = 0; i < 6000; i++)
        value = steps[i % 3](value);
    for (int i = 0; i < 3000; i++)
        value = steps[random_word() & 3](value);
    return value;
}
