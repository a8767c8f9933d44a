#include <rvmod/runtime.h>

void rvmod_print(const char *text)
{
    size_t length = 0;
    while (text[length] != '\0')
        length++;
    rvmod_write(text, length);
}

static void print_in_base(uint64_t value, unsigned base)
{
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = "0123456789abcdef"[value % base];
        value /= base;
    } while (value != 0);
    rvmod_write(digits + first, sizeof digits - first);
}

void rvmod_print_unsigned(uint64_t value) { print_in_base(value, 10); }

void rvmod_print_signed(int64_t value)
{
    if (value < 0)
        rvmod_print("-");
    print_in_base(value < 0 ? -(uint64_t)value : (uint64_t)value, 10);
}

void rvmod_print_hex(uint64_t value)
{
    rvmod_print("0x");
    print_in_base(value, 16);
}
