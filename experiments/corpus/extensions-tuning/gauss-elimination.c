/* Fused products in a row, a division a pivot, and comparisons that steer branches. */
#include "reals.h"

enum { size = 32 };
static double matrix[size][size];

uint64_t work(void)
{
    for (int i = 0; i < size * size; i++)
        matrix[i / size][i % size] = random_real() - 0.5;
    double determinant = 1;
    for (int k = 0; k < size; k++) {
        int best = k;
        for (int i = k; i < size; i++)
            if (__builtin_fabs(matrix[i][k]) > __builtin_fabs(matrix[best][k]))
                best = i;
        for (int j = k; j < size; j++) {
            const double kept = matrix[k][j];
            matrix[k][j] = matrix[best][j], matrix[best][j] = kept;
        }
        for (int i = k + 1; i < size; i++) {
            const double factor = matrix[i][k] / matrix[k][k];
            for (int j = k; j < size; j++)
                matrix[i][j] -= factor * matrix[k][j];
        }
        determinant *= matrix[k][k];
    }
    return bits_of(determinant);
}
