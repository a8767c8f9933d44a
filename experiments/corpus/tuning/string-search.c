/* Naive matching of short patterns in a text of four letters. */
#include "corpus.h"

static uint8_t text[4000];

uint64_t work(void)
{
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = random_word() & 3;
    uint64_t found = 0;
    for (size_t length = 3; length < 7; length++) {
        for (size_t start = 0; start + length <= sizeof text; start++) {
            size_t matched = 0;
            while (matched < length && text[start + matched] == text[100 * length + matched])
                matched++;
            found += matched == length;
        }
    }
    return found;
}
