/* Breadth-first search of a random graph. */
#include "corpus.h"

enum { VERTICES = 3000, DEGREE = 4 };
static uint32_t edges[VERTICES][DEGREE], queue[VERTICES], depths[VERTICES];

uint64_t work(void)
{
    for (int i = 0; i < VERTICES * DEGREE; i++)
        edges[i / DEGREE][i % DEGREE] = (random_word() >> 32) * VERTICES >> 32;
    size_t tail = 1;
    uint64_t digest = depths[0] = 1;
    for (size_t head = 0; head < tail; head++) {
        for (int k = 0; k < DEGREE; k++) {
            const uint32_t next = edges[queue[head]][k];
            if (depths[next] == 0) {
                digest += depths[next] = depths[queue[head]] + 1;
                queue[tail++] = next;
            }
        }
    }
    return digest;
}
