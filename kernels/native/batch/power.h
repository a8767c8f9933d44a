/* Fixed-window powers in lanes, each lane with its own modulus, base and exponent.
 *
 * Besides what product.h needs, the including file defines:
 *   width_for(bits)                  of the digits for a modulus of that size
 *   as_digit(word), as_word(digit)   which take signed numbers below the radix */
#include <rvmod/fixed_window.h>

#include "product.h"

enum { AT_ONCE = 4, MOST_ENTRIES = 1 << RVMOD_WIDEST_WINDOW };

static size_t digits_for(size_t bits)
{
    const size_t n = (bits + 2 + width_for(bits) - 1) / width_for(bits);
    return n < ROWS ? ROWS : n;
}

/* The digits that a number takes in memory. */
static size_t room_for(size_t n) { return (n + AT_ONCE - 1) / AT_ONCE * AT_ONCE; }

/* The scratch, in numbers. A column is two digits. */
enum { MODULUS, RESULT, CHOSEN, COLUMNS, TABLE = COLUMNS + 4, NUMBERS = TABLE + MOST_ENTRIES };

static size_t scratch_words(size_t words)
{
    return NUMBERS * room_for(digits_for(64 * words)) * LANES + RVMOD_LINE_WORDS +
           rvmod_lane_scratch_words(words);
}

/* Reads every entry. The masks come from arithmetic, so that no load is itself masked. */
TARGET static void select_entries(digit *z, const digit *table, size_t entries, size_t room,
                                  integers wanted)
{
    integers masks[MOST_ENTRIES];
    for (size_t entry = 0; entry < entries; entry++)
        masks[entry] = 0 - (((wanted ^ entry) - 1) >> 63);
    for (size_t i = 0; i < room; i += AT_ONCE) {
        integers found[AT_ONCE] = {0};
        for (size_t entry = 0; entry < entries; entry++) {
            RVMOD_UNROLLED
            for (size_t k = 0; k < AT_ONCE; k++)
                found[k] |= (integers)table[entry * room + i + k] & masks[entry];
        }
        RVMOD_UNROLLED
        for (size_t k = 0; k < AT_ONCE; k++)
            z[i + k] = (digit)found[k];
    }
}

TARGET static integers windows_at(const rvmod_power_task *tasks, size_t count, size_t first,
                                  size_t width)
{
    integers windows = {0};
    for (size_t lane = 0; lane < count; lane++)
        windows[lane] = rvmod_window_at(tasks[lane].exponent, tasks[lane].bits, first, width);
    return windows;
}

/* Turns the unsigned words that were written in a number's place into its digits. */
TARGET static void take_words(digit *z, const lane_system *in)
{
    for (size_t i = 0; i < in->n; i++) {
        in->columns[i] = empty(&in->base);
        in->columns[i].low = as_digit((integers)z[i]);
    }
    settle(z, in->columns, in->n, (digit){0}, &in->base);
    for (size_t c = 0; c < 2 * in->n; c++)
        in->columns[c] = empty(&in->base);
}

/* The table begins with 1 and the base. */
TARGET static void raise(digit *z, digit *chosen, digit *table, const rvmod_power_task *tasks,
                         size_t count, const lane_system *in)
{
    size_t bits = 0;
    for (size_t lane = 0; lane < count; lane++)
        bits = tasks[lane].bits > bits ? tasks[lane].bits : bits;
    const size_t width = bits > 768 ? RVMOD_WIDEST_WINDOW : 4, entries = (size_t)1 << width;
    const size_t room = room_for(in->n);
    for (size_t entry = 2; entry < entries; entry += 2) {
        sqr(table + entry * room, table + entry / 2 * room, in);
        mul(table + (entry + 1) * room, table + entry * room, table + room, in);
    }
    size_t first = bits == 0 ? 0 : (bits - 1) / width * width;
    select_entries(z, table, entries, room, windows_at(tasks, count, first, width));
    while (first > 0) {
        first -= width;
        for (size_t i = 0; i < width; i++)
            sqr(z, z, in);
        select_entries(chosen, table, entries, room, windows_at(tasks, count, first, width));
        mul(z, z, chosen, in);
    }
}

/* Lanes with no task compute on zeros. */
TARGET static void powers(const rvmod_power_task *tasks, size_t count, uint64_t *scratch)
{
    size_t words = 0;
    for (size_t lane = 0; lane < count; lane++)
        words = tasks[lane].modulus->words > words ? tasks[lane].modulus->words : words;
    const size_t n = digits_for(64 * words), room = room_for(n);
    const unsigned width = width_for(64 * words);
    digit *numbers = (digit *)rvmod_on_a_line(scratch);
    digit *p = numbers + MODULUS * room, *z = numbers + RESULT * room;
    digit *one = numbers + TABLE * room, *x = one + room;
    uint64_t *spare = (uint64_t *)(numbers + NUMBERS * room);
    rvmod_wipe((uint64_t *)numbers, NUMBERS * room * LANES);

    integers inverse = {0};
    for (size_t lane = 0; lane < count; lane++) {
        const rvmod_modulus *modulus = tasks[lane].modulus;
        const uint64_t unit = 1, unused_bits = 64 - width;
        rvmod_write_digits((uint64_t *)p + lane, LANES, n, width, modulus->p, modulus->words);
        rvmod_enter_lane((uint64_t *)one + lane, LANES, n, width, &unit, 1, modulus, spare);
        rvmod_enter_lane((uint64_t *)x + lane, LANES, n, width, tasks[lane].value, modulus->words,
                         modulus, spare);
        const uint64_t whole = 0 - rvmod_wrapping_inverse(modulus->p[0]);
        inverse[lane] = (uint64_t)((int64_t)(whole << unused_bits) >> unused_bits);
    }
    const lane_system in = {radix_of(width), as_digit(inverse), n, p,
                            (exact_sum *)(numbers + COLUMNS * room)};
    take_words(p, &in);
    take_words(one, &in);
    take_words(x, &in);
    raise(z, numbers + CHOSEN * room, one, tasks, count, &in);

    /* Dividing by R leaves a number from -p to p, or with unsigned digits from 0 to p. */
    for (size_t i = 0; i < n; i++)
        in.columns[i].low = z[i];
    reduce(z, &in);
    for (size_t i = 0; i < n; i++)
        z[i] = (digit)(as_word(z[i]) + as_word(p[i]));
    for (size_t lane = 0; lane < count; lane++)
        rvmod_leave_lane(tasks[lane].value, (uint64_t *)z + lane, LANES, n, width,
                         tasks[lane].modulus, spare);
}
