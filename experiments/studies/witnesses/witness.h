/* What the witnesses share: the size from the command line, seeded numbers, and the timing. Each
 * prints its results in hexadecimal, so that the libraries check one another. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <rvmod/region.h>

enum { MOST_WORDS = 64, EXPONENT_WORDS = 1, WARMING_CALLS = 7 };

/* The last of several calls, as rvmod's own kernels are timed. All run the same code. */
#define TIMED(name, call)                                                                          \
    for (volatile int turn = 0; turn <= WARMING_CALLS; turn = turn + 1) {                          \
        const char *const regions[] = {"warming", name}, *region = regions[turn / WARMING_CALLS];  \
        rvmod_begin(region);                                                                       \
        call;                                                                                      \
        rvmod_end(region);                                                                         \
    }

#define TIMED_ONCE(name, call)                                                                     \
    do {                                                                                           \
        rvmod_begin(name);                                                                         \
        call;                                                                                      \
        rvmod_end(name);                                                                           \
    } while (0)

static inline size_t words_wanted(int count, char **arguments)
{
    const size_t bits = count >= 2 ? strtoul(arguments[1], NULL, 10) : 0;
    const size_t words = bits / 64;
    if (words == 0 || words > MOST_WORDS || bits % 64 != 0) {
        (void)fprintf(stderr, "give the size of p: a multiple of 64 bits, up to %d\n",
                      64 * MOST_WORDS);
        exit(2);
    }
    return words;
}

/* Odd. Its top bit is `top`, and the one below is set. */
static inline void draw(uint64_t *words, size_t count, uint64_t top)
{
    static uint64_t state = 1;
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        words[i] = state ^ state >> 32;
    }
    words[0] |= 1;
    words[count - 1] = words[count - 1] >> 2 | top << 63 | UINT64_C(1) << 62;
}

static inline void show(const uint64_t *words, size_t count)
{
    while (count-- > 0)
        printf("%016llx%s", (unsigned long long)words[count], count == 0 ? "\n" : "");
}
