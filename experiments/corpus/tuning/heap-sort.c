/* Sifting through a heap in place. */
#include "corpus.h"

enum { COUNT = 1000 };
static uint64_t heap[COUNT];

static void sift(size_t place, size_t size, uint64_t value)
{
    for (size_t child = 2 * place + 1; child < size; place = child, child = 2 * place + 1) {
        child += child + 1 < size && heap[child + 1] > heap[child];
        if (heap[child] <= value)
            break;
        heap[place] = heap[child];
    }
    heap[place] = value;
}

uint64_t work(void)
{
    fill_random(heap, sizeof heap);
    for (size_t i = COUNT / 2; i-- > 0;)
        sift(i, COUNT, heap[i]);
    for (size_t size = COUNT - 1; size > 0; size--) {
        const uint64_t last = heap[size];
        heap[size] = heap[0];
        sift(0, size, last);
    }
    return heap[COUNT / 3];
}
