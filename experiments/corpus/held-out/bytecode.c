/* An interpreter whose switch is an indirect jump. */
#include "corpus.h"

static uint8_t code[96];

uint64_t work(void)
{
    fill_random(code, sizeof code);
    uint64_t a = 1, b = 2, cells[8] = {0};
    for (int round = 0; round < 100; round++) {
        for (size_t pc = 0; pc < sizeof code; pc++) {
            switch (code[pc] & 7) {
            case 0: a += b; break;
            case 1: b ^= a >> 3; break;
            case 2: a *= b | 1; break;
            case 3: cells[code[pc] >> 5] = a; break;
            case 4: b += cells[code[pc] >> 5]; break;
            case 5: pc += (a & 15) == 0; break;
            case 6: a = rotate_left(a, 17); break;
            default: b--;
            }
        }
    }
    return a ^ b;
}
