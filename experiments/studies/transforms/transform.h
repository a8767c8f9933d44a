/* A polynomial product by number-theoretic transform. No output may overlap an input.
 * Running time depends on no coefficient. */
#ifndef TRANSFORM_H
#define TRANSFORM_H

#include "ring.h"

/* Makes the tables that the other three use. */
void prepare(struct limb limb);

/* Requires coefficients below q. The order and range of the result are the transform's own. */
void forward(coefficient *restrict out, const coefficient *restrict in);

/* Of two results of forward. */
void pointwise(coefficient *restrict out, const coefficient *restrict a,
               const coefficient *restrict b);

/* Of a result of pointwise, which it overwrites. Ensures coefficients below q. */
void inverse(coefficient *restrict out, coefficient *restrict in);

#endif
