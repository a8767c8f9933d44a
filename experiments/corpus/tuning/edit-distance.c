/* Dynamic programming on one row, updated in place. */
#include "corpus.h"

enum { LENGTH = 110 };
static uint8_t first[LENGTH], second[LENGTH];
static uint16_t row[LENGTH + 1];

uint64_t work(void)
{
    fill_random(first, LENGTH);
    fill_random(second, LENGTH);
    for (int j = 0; j <= LENGTH; j++)
        row[j] = j;
    for (int i = 0; i < LENGTH; i++) {
        int diagonal = row[0]++;
        for (int j = 0; j < LENGTH; j++) {
            const int replace = diagonal + ((first[i] & 3) != (second[j] & 3));
            const int gap = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);
            diagonal = row[j + 1];
            row[j + 1] = replace < gap ? replace : gap;
        }
    }
    return row[LENGTH];
}
