/* What measure.c times. The host generates a file that defines these for each configuration. */
#ifndef RVMOD_WORKLOAD_H
#define RVMOD_WORKLOAD_H

#include <stddef.h>
#include <stdint.h>

/* One operation. It works on the result of the one before, so no two see the same data. */
void workload_step(void);

extern const size_t workload_rounds;
extern const size_t workload_result_words;
extern uint64_t workload_result[];

#endif
