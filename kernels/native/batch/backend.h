/* Several powers at once, one in each lane, in plain Montgomery form. */
#ifndef RVMOD_BATCH_BACKEND_H
#define RVMOD_BATCH_BACKEND_H

#include "../modulus.h"

#pragma GCC visibility push(hidden)

/* value = value to the low `bits` bits of the exponent. It is an integer below the modulus. */
typedef struct {
    uint64_t *value;
    const uint64_t *exponent;
    size_t bits;
    const rvmod_modulus *modulus;
} rvmod_power_task;

struct rvmod_batch_backend {
    size_t lanes;
    bool (*is_available)(void);
    /* The fewest powers for which one run in lanes is quicker than a run for each. */
    size_t (*fewest)(size_t words);
    size_t (*scratch_words)(size_t words);
    /* Up to `lanes` tasks, whose moduli may differ. */
    void (*powers)(const rvmod_power_task *tasks, size_t count, uint64_t *scratch);
};

/* How many of `count` powers should go together next: 1 if lanes would not pay. */
size_t rvmod_next_group(const rvmod_modulus *modulus, size_t count);
/* Runs such a group. `scratch` is rvmod_batch_scratch_words() of its longest modulus. */
void rvmod_group_powers(const rvmod_power_task *tasks, size_t count, uint64_t *scratch);

/* An integer, times 2^(count width) modulo p, as digits that stand `stride` words apart. */
void rvmod_enter_lane(uint64_t *digits, size_t stride, size_t count, unsigned width,
                      const uint64_t *integer, size_t words, const rvmod_modulus *modulus,
                      uint64_t *scratch);
void rvmod_write_digits(uint64_t *digits, size_t stride, size_t count, unsigned width,
                        const uint64_t *integer, size_t words);
/* Signed digits of a number between 0 and 2 p, as an integer below p. */
void rvmod_leave_lane(uint64_t *integer, const uint64_t *digits, size_t stride, size_t count,
                      unsigned width, const rvmod_modulus *modulus, uint64_t *scratch);
size_t rvmod_lane_scratch_words(size_t words);

#pragma GCC visibility pop

#endif
