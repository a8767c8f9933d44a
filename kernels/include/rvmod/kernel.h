/* What a study's own kernel defines. docs/kernels.md has an example.
 *
 * It is compiled with the row's values in RVMOD_CHANNELS, RVMOD_WORD_BITS and RVMOD_MODULUS_BITS,
 * and `#include RVMOD_WORDS` gives it the row's word arithmetic (see <rvmod/word.h>). */
#ifndef RVMOD_KERNEL_H
#define RVMOD_KERNEL_H

#include <stddef.h>
#include <stdint.h>

/* Optional. It runs once, and is not timed. */
void rvmod_kernel_setup(void);

/* The operation to time. It runs several times, and returns a digest of all that it computed. */
uint64_t rvmod_kernel(void);

#endif
