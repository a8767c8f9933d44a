/* A chain of dependent table look-ups. */
#include "corpus.h"

static uint32_t table[256];
static uint8_t message[12000];

uint64_t work(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
    }
    fill_random(message, sizeof message);
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < sizeof message; i++)
        crc = crc >> 8 ^ table[(crc ^ message[i]) & 255];
    return crc;
}
