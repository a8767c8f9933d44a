/* The four functions that a compiler may call even in freestanding code. */
#include <stddef.h>

void *memmove(void *to, const void *from, size_t count)
{
    unsigned char *target = to;
    const unsigned char *source = from;
    if (target < source) {
        for (size_t i = 0; i < count; i++)
            target[i] = source[i];
    } else {
        while (count-- > 0)
            target[count] = source[count];
    }
    return to;
}

void *memcpy(void *to, const void *from, size_t count) __attribute__((alias("memmove")));

void *memset(void *to, int value, size_t count)
{
    unsigned char *target = to;
    for (size_t i = 0; i < count; i++)
        target[i] = (unsigned char)value;
    return to;
}

int memcmp(const void *first, const void *second, size_t count)
{
    const unsigned char *left = first, *right = second;
    for (size_t i = 0; i < count; i++)
        if (left[i] != right[i])
            return left[i] - right[i];
    return 0;
}
