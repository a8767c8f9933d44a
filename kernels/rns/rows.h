/* A base extension as one dot product after another. Define `dot` first. */
#include <rvmod/rns.h>

static void extend(uint64_t *sums, uint64_t *digits, const rvmod_rns_extension *extension, size_t n)
{
    for (size_t j = 0; j < n; j++)
        sums[j] =
            dot(sums[j], digits, extension->table + j * n, n, word_channel(extension->moduli[j]));
}
