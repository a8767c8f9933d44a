/* Single-steps the AVX-512 code, which Valgrind cannot run, on three sets of secrets, and prints a
 * digest of each path taken. steps rns|pmns|leak, where "leak" shows that a branch would be seen.
 */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "../../kernels/native/batch/backend.h"

#if defined(__x86_64__)

#include <x86intrin.h>

enum { TRAP_FLAG = 0x100, BITS = 6 };

extern const rvmod_pmns_parameters first;

static volatile uint64_t path, steps;
static uint64_t integers[2][64], x[256], scratch[1 << 16];

static void step(int signal, siginfo_t *details, void *context)
{
    (void)signal, (void)details;
    path = (path ^ (uint64_t)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP]) * 0x100000001b3;
    steps++;
}

__attribute__((noinline)) static void set_flags(uint64_t flags) { __writeeflags(flags); }

__attribute__((noinline)) static void compute(const rvmod_modulus *modulus, uint64_t secret,
                                              bool leaks, uint64_t trap)
{
    for (size_t i = 0; i + 1 < modulus->words; i++)
        integers[0][i] = integers[1][i] = secret;
    const rvmod_power_task tasks[] = {{integers[0], &secret, BITS, modulus},
                                      {integers[1], &secret, BITS, modulus}};
    const uint64_t flags = __readeflags();
    path = steps = 0;
    set_flags(flags | trap);
    rvmod_group_powers(tasks, 1, scratch);
    rvmod_group_powers(tasks, 2, scratch);
    if (leaks && secret % 2 == 1)
        rvmod_sqr(x, x, modulus, scratch);
    set_flags(flags);
}

int main(int count, char **arguments)
{
    const char *mode = arguments[count - 1];
    rvmod_modulus *modulus = NULL;
    if (strcmp(mode, "pmns") == 0 ? rvmod_pmns_new(&modulus, &first, "avx512")
                                  : rvmod_rns_new(&modulus, first.p, first.words, 0, "avx512"))
        return 77;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = step, .sa_flags = SA_SIGINFO}, NULL);
    compute(modulus, 0, false, 0); /* binds the shared libraries' functions */
    static const volatile uint64_t secrets[] = {0, UINT64_MAX, 0x9e3779b97f4a7c15};
    for (size_t i = 0; i < 3; i++) {
        compute(modulus, secrets[i], strcmp(mode, "leak") == 0, TRAP_FLAG);
        printf("%lu:%lx\n", steps, path);
    }
    return 0;
}

#else

int main(void) { return 77; }

#endif
