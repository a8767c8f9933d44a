/* Batches of powers: their grouping, and the way into a lane and out of it. */
#include <string.h>

#include "../floats.h"
#include "backend.h"

/* Digits span at most this many words more than their longest modulus. */
enum { EXTRA_WORDS = 4 };

size_t rvmod_lane_scratch_words(size_t words)
{
    return 2 * words + EXTRA_WORDS + 1 + rvmod_gmp_scratch_words(words + EXTRA_WORDS);
}

void rvmod_write_digits(uint64_t *digits, size_t stride, size_t count, unsigned width,
                        const uint64_t *integer, size_t words)
{
    for (size_t i = 0; i < count; i++) {
        const size_t at = i * width / 64;
        const rvmod_wide low = at < words ? integer[at] : 0;
        const rvmod_wide high = at + 1 < words ? integer[at + 1] : 0;
        digits[i * stride] =
            (uint64_t)((high << 64 | low) >> i * width % 64) & ((UINT64_C(1) << width) - 1);
    }
}

void rvmod_enter_lane(uint64_t *digits, size_t stride, size_t count, unsigned width,
                      const uint64_t *integer, size_t words, const rvmod_modulus *modulus,
                      uint64_t *scratch)
{
    const size_t skipped = count * width / 64, length = skipped + modulus->words + 1;
    memset(scratch, 0, 8 * length);
    for (size_t i = 0; i < words; i++) {
        const rvmod_wide shifted = (rvmod_wide)integer[i] << count * width % 64;
        scratch[skipped + i] |= (uint64_t)shifted;
        scratch[skipped + i + 1] = rvmod_high_word(shifted);
    }
    mpn_sec_div_r(scratch, (mp_size_t)length, modulus->p, (mp_size_t)modulus->words,
                  scratch + length);
    rvmod_write_digits(digits, stride, count, width, scratch, modulus->words);
}

void rvmod_leave_lane(uint64_t *integer, const uint64_t *digits, size_t stride, size_t count,
                      unsigned width, const rvmod_modulus *modulus, uint64_t *scratch)
{
    const size_t words = modulus->words, length = count * width / 64 + words + 2;
    memset(scratch, 0, 8 * length);
    int64_t carry = 0;
    for (size_t i = 0; i < count; i++) {
        carry += (int64_t)digits[i * stride];
        const rvmod_wide shifted = (rvmod_wide)((uint64_t)carry & ((UINT64_C(1) << width) - 1))
                                   << i * width % 64;
        scratch[i * width / 64] |= (uint64_t)shifted;
        scratch[i * width / 64 + 1] |= rvmod_high_word(shifted);
        carry >>= width;
    }
    mpn_sec_div_r(scratch, (mp_size_t)words + 1, modulus->p, (mp_size_t)words, scratch + length);
    memcpy(integer, scratch, 8 * words);
}

size_t rvmod_batch_lanes(const rvmod_modulus *modulus)
{
    return modulus->batches == NULL ? 1 : modulus->batches->lanes;
}

size_t rvmod_batch_fewest(const rvmod_modulus *modulus)
{
    return modulus->batches == NULL ? SIZE_MAX : modulus->batches->fewest(modulus->words);
}

size_t rvmod_next_group(const rvmod_modulus *modulus, size_t count)
{
    const size_t lanes = rvmod_batch_lanes(modulus);
    if (count < rvmod_batch_fewest(modulus))
        return 1;
    return count < lanes ? count : lanes;
}

size_t rvmod_batch_scratch_words(const rvmod_modulus *modulus)
{
    const size_t alone = modulus->value_words + rvmod_scratch_words(modulus);
    if (modulus->batches == NULL)
        return alone;
    const size_t together = modulus->batches->scratch_words(modulus->words);
    return rvmod_batch_lanes(modulus) * modulus->words + (together > alone ? together : alone);
}

void rvmod_group_powers(const rvmod_power_task *tasks, size_t count, uint64_t *scratch)
{
    const rvmod_modulus *modulus = tasks->modulus;
    if (count > 1) {
        const unsigned callers = rvmod_floats_begin();
        modulus->batches->powers(tasks, count, scratch);
        rvmod_floats_end(callers);
        return;
    }
    uint64_t *x = scratch, *rest = x + modulus->value_words;
    rvmod_import(x, tasks->value, modulus->words, modulus, rest);
    rvmod_pow(x, x, tasks->exponent, tasks->bits, modulus, rest);
    rvmod_export(tasks->value, x, modulus, rest);
}

void rvmod_pow_batch(uint64_t *z, const uint64_t *x, const uint64_t *exponents, size_t bits,
                     size_t count, const rvmod_modulus *modulus, uint64_t *scratch)
{
    const size_t step = modulus->value_words, words = modulus->words;
    for (size_t first = 0, group = 0; first < count; first += group) {
        /* A short power would not repay the conversions. */
        group =
            bits < RVMOD_SHORTEST_BATCHED_EXPONENT ? 1 : rvmod_next_group(modulus, count - first);
        const uint64_t *exponent = exponents + first * ((bits + 63) / 64);
        if (group < 2) {
            rvmod_pow(z + first * step, x + first * step, exponent, bits, modulus, scratch);
            continue;
        }
        rvmod_power_task tasks[RVMOD_MOST_LANES];
        uint64_t *rest = scratch + group * words;
        for (size_t i = 0; i < group; i++, exponent += (bits + 63) / 64) {
            tasks[i] = (rvmod_power_task){scratch + i * words, exponent, bits, modulus};
            rvmod_export(tasks[i].value, x + (first + i) * step, modulus, rest);
        }
        rvmod_group_powers(tasks, group, rest);
        for (size_t i = 0; i < group; i++)
            rvmod_import(z + (first + i) * step, tasks[i].value, words, modulus, rest);
    }
    rvmod_wipe(scratch, rvmod_batch_scratch_words(modulus));
}
