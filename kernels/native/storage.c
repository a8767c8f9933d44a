/* Memory that may hold secrets. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "modulus.h"

enum { LINE = 8 * RVMOD_LINE_WORDS, STACK_BYTES = 48 << 10, SPARE_WORDS = 8 };

struct rvmod_block {
    rvmod_block *next;
    size_t bytes;
};

static void wipe(void *bytes, size_t count)
{
    memset(bytes, 0, count);
    __asm__ volatile("" : : "r"(bytes) : "memory");
}

void rvmod_wipe(uint64_t *words, size_t count) { wipe(words, 8 * count); }

__attribute__((noinline)) void rvmod_wipe_stack(void)
{
    unsigned char below[STACK_BYTES];
    wipe(below, sizeof below);
}

uint64_t *rvmod_reserve(rvmod_block **blocks, size_t words)
{
    const size_t bytes = LINE + (8 * words + LINE - 1) / LINE * LINE;
    rvmod_block *block = aligned_alloc(LINE, bytes);
    if (block == NULL) {
        (void)fputs("rvmod: out of memory\n", stderr);
        abort();
    }
    memset(block, 0, bytes);
    *block = (rvmod_block){*blocks, bytes};
    *blocks = block;
    return (uint64_t *)block + LINE / 8;
}

void rvmod_release(rvmod_block *blocks)
{
    while (blocks != NULL) {
        rvmod_block *next = blocks->next;
        wipe(blocks, blocks->bytes);
        free(blocks);
        blocks = next;
    }
}

void rvmod_write_words(uint64_t *out, size_t words, const mpz_t value)
{
    for (size_t i = 0; i < words; i++)
        out[i] = mpz_getlimbn(value, (mp_size_t)i);
}

void rvmod_begin_integer(mpz_t value, size_t words)
{
    mpz_init2(value, 64 * (2 * words + SPARE_WORDS));
}

void rvmod_wipe_integer(mpz_t value)
{
    if (value->_mp_alloc > 0)
        wipe(value->_mp_d, 8 * (size_t)value->_mp_alloc);
    mpz_clear(value);
}
