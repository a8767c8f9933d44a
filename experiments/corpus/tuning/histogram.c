/* Increments of a few counters, which tests memory-dependence prediction. */
#include "corpus.h"

static uint8_t samples[16000];
static uint32_t counts[32];

uint64_t work(void)
{
    fill_random(samples, sizeof samples);
    for (size_t i = 0; i < sizeof samples; i++)
        counts[samples[i] % 32]++;
    return (uint64_t)counts[3] * counts[17];
}
