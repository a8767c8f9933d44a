/* Threads that share a PMNS product. Each takes a range of coefficients in every phase. A product
 * lasts microseconds, too short for the operating system's own barriers. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <threads.h>

#include "modulus.h"

enum { SPINS_BEFORE_YIELDING = 2000, SPINS_BEFORE_SLEEPING = 50000, SLEEP_NANOSECONDS = 200000 };

typedef struct {
    rvmod_team *team;
    unsigned place;
    pthread_t thread;
} member;

struct rvmod_team {
    _Alignas(64) atomic_size_t arrivals;
    _Alignas(64) rvmod_block *blocks;
    const rvmod_modulus *modulus;
    unsigned size;
    size_t meetings; /* that the caller has been to */
    uint64_t *scratch, *z;
    const uint64_t *x, *y;
    member members[RVMOD_MOST_THREADS];
};

static void meet(rvmod_team *team, size_t *meetings)
{
    const size_t everyone = ++*meetings * team->size;
    atomic_fetch_add_explicit(&team->arrivals, 1, memory_order_acq_rel);
    for (size_t spins = 0; atomic_load_explicit(&team->arrivals, memory_order_acquire) < everyone;
         spins++) {
        if (spins > SPINS_BEFORE_SLEEPING)
            (void)thrd_sleep(&(struct timespec){.tv_nsec = SLEEP_NANOSECONDS}, NULL);
        else if (spins > SPINS_BEFORE_YIELDING)
            sched_yield();
    }
}

static void take_part(rvmod_team *team, unsigned place, size_t *meetings)
{
    const rvmod_modulus *modulus = team->modulus;
    const size_t first = modulus->size * place / team->size,
                 last = modulus->size * (place + 1) / team->size;
    for (int phase = 0; phase < RVMOD_PMNS_PHASES; phase++) {
        modulus->shared_kernel->phase(phase, first, last, team->z, team->x, team->y,
                                      modulus->tables, team->scratch);
        meet(team, meetings);
    }
}

/* A meeting with no product to make dismisses the team. */
static void *serve(void *argument)
{
    const member *self = argument;
    size_t meetings = 0;
    for (meet(self->team, &meetings); self->team->z != NULL; meet(self->team, &meetings))
        take_part(self->team, self->place, &meetings);
    return NULL;
}

static void dismiss(rvmod_team *team, unsigned started)
{
    team->z = NULL;
    atomic_fetch_add(&team->arrivals, team->size - started + 1);
    for (unsigned place = 1; place < started; place++)
        pthread_join(team->members[place].thread, NULL);
    rvmod_release(team->blocks);
}

rvmod_status rvmod_team_new(rvmod_team **made, const rvmod_modulus *modulus, unsigned threads)
{
    if (modulus->shared_kernel == NULL)
        return RVMOD_CANNOT_SHARE;
    if (threads < 1 || threads > RVMOD_MOST_THREADS)
        return RVMOD_THREADS_UNAVAILABLE;
    rvmod_block *blocks = NULL;
    rvmod_team *team = (rvmod_team *)rvmod_reserve(&blocks, sizeof *team / 8);
    team->scratch = rvmod_reserve(&blocks, modulus->product_scratch_words);
    team->blocks = blocks;
    team->modulus = modulus;
    team->size = threads;
    for (unsigned place = 1; place < threads; place++) {
        member *joining = &team->members[place];
        *joining = (member){.team = team, .place = place};
        if (pthread_create(&joining->thread, NULL, serve, joining) != 0) {
            dismiss(team, place);
            return RVMOD_THREADS_UNAVAILABLE;
        }
    }
    *made = team;
    return RVMOD_OK;
}

void rvmod_team_free(rvmod_team *team)
{
    if (team != NULL)
        dismiss(team, team->size);
}

void rvmod_team_mul(uint64_t *z, const uint64_t *x, const uint64_t *y, rvmod_team *team)
{
    team->z = z;
    team->x = x;
    team->y = y;
    meet(team, &team->meetings);
    take_part(team, 0, &team->meetings);
}
