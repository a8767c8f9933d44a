/* Checks the C library against GMP on directed and seeded inputs, and prints the back end that ran:
 * against_gmp BACKEND BITS..., or with -DPMNS=parameters, against_gmp BACKEND. */
#include <gmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rvmod/native.h>
#include <rvmod/pmns.h>

#ifndef ADDITIONS
#define ADDITIONS 5
#endif

#if defined(__x86_64__)
#include <xmmintrin.h>
/* No flags; "inexact" alone, which nothing restores, so a subnormal would show; rounding up, down
 * and to zero with other flags, and flushing; and every trap on. */
static const unsigned float_states[] = {0x1f80, 0x1fa0, 0x5f81, 0xbfc0, 0x7fbf, 0};
#else
static const unsigned float_states[] = {0};
#define _mm_setcsr(state) ((void)(state))
#define _mm_getcsr() 0U
#endif

enum { STATES = sizeof float_states / sizeof *float_states };
enum { DIRECTED = 7, INPUTS = DIRECTED + 5, CHAIN = 30 };

static gmp_randstate_t generator;
static mpz_t p;
static rvmod_modulus *modulus;
static uint64_t *scratch;

static uint64_t *new_value(void) { return malloc(8 * rvmod_value_words(modulus)); }

static void import(uint64_t *z, const mpz_t integer)
{
    rvmod_import(z, mpz_limbs_read(integer), mpz_size(integer), modulus, scratch);
}

static void expect(const uint64_t *value, mpz_t wanted, const char *what)
{
    const size_t words = rvmod_integer_words(modulus);
    uint64_t *exported = malloc(8 * words);
    rvmod_export(exported, value, modulus, scratch);
    mpz_t found;
    mpz_mod(wanted, wanted, p);
    if (mpz_cmp(mpz_roinit_n(found, exported, (mp_size_t)words), wanted) != 0) {
        gmp_printf("%s is wrong modulo %Zx\n", what, p);
        exit(1);
    }
    free(exported);
}

/* 0, 1, 2, p - 1, p, p + 1, all ones at thrice the length, and then long runs of equal bits. */
static void choose(mpz_t input, unsigned which)
{
    const size_t bits = mpz_sizeinbase(p, 2);
    if (which < 3) {
        mpz_set_ui(input, which);
    } else if (which < 6) {
        mpz_add_ui(input, p, which);
        mpz_sub_ui(input, input, 4);
    } else if (which < DIRECTED) {
        mpz_ui_pow_ui(input, 2, 3 * bits);
        mpz_sub_ui(input, input, 1);
    } else {
        (which % 2 ? mpz_rrandomb : mpz_urandomb)(input, generator, bits);
    }
}

static void check_pair(const mpz_t a, const mpz_t b)
{
    uint64_t *x = new_value(), *y = new_value(), *z = new_value(), *w = new_value();
    mpz_t wanted, other;
    mpz_inits(wanted, other, NULL);
    import(x, a);
    import(y, b);
    rvmod_mul(z, x, y, modulus, scratch);
    mpz_mul(wanted, a, b);
    expect(z, wanted, "a product");

    rvmod_sqr(z, x, modulus, scratch);
    mpz_mul(wanted, a, a);
    expect(z, wanted, "a square");
    if (ADDITIONS == 0)
        goto done;

    /* The longest sum that is allowed, times the most negative one. */
    rvmod_add(z, x, x, modulus);
    rvmod_sub(w, x, y, modulus);
    for (int count = 1; count < ADDITIONS; count++) {
        rvmod_add(z, z, x, modulus);
        rvmod_sub(w, w, y, modulus);
    }
    mpz_set(wanted, a);
    mpz_submul_ui(wanted, b, ADDITIONS);
    expect(w, wanted, "a difference");
    rvmod_mul(z, z, w, modulus, scratch);
    rvmod_sqr(w, w, modulus, scratch);
    rvmod_sub(z, z, w, modulus);
    rvmod_reduce(z, z, modulus, scratch);
    mpz_mul_ui(other, a, ADDITIONS + 1);
    mpz_sub(other, other, wanted);
    mpz_mul(wanted, wanted, other);
    expect(z, wanted, "a product of sums");
done:
    mpz_clears(wanted, other, NULL);
    free(x), free(y), free(z), free(w);
}

static void check_power(const mpz_t a, size_t bits)
{
    uint64_t *x = new_value();
    mpz_t exponent, wanted;
    mpz_inits(exponent, wanted, NULL);
    mpz_rrandomb(exponent, generator, bits);
    import(x, a);
    rvmod_pow(x, x, mpz_limbs_read(exponent), bits, modulus, scratch);
    mpz_powm(wanted, a, exponent, p);
    expect(x, wanted, "a power");

    rvmod_team *team = NULL;
    if (bits == CHAIN && rvmod_team_new(&team, modulus, 3) == RVMOD_OK) {
        for (int count = 0; count < 3; count++)
            rvmod_team_mul(x, x, x, team);
        mpz_powm_ui(wanted, wanted, 8, p);
        expect(x, wanted, "a shared product");
        rvmod_team_free(team);
    }
    mpz_clears(exponent, wanted, NULL);
    free(x);
}

/* Lanes that are all but full, with the bases of `choose`. */
static void check_batch(void)
{
    enum { WORDS = RVMOD_SHORTEST_BATCHED_EXPONENT / 64 };
    const size_t lanes = rvmod_batch_lanes(modulus), step = rvmod_value_words(modulus);
    const size_t count = rvmod_batch_fewest(modulus) < lanes ? lanes - 1 : lanes;
    uint64_t *x = malloc(8 * count * step), exponents[RVMOD_MOST_LANES][WORDS];
    uint64_t *room = malloc(8 * rvmod_batch_scratch_words(modulus));
    mpz_t bases[RVMOD_MOST_LANES], exponent;
    for (size_t i = 0; i < count; i++) {
        mpz_init(bases[i]);
        choose(bases[i], INPUTS - 1 - 3 * i % INPUTS);
        import(x + i * step, bases[i]);
        mpn_random2(exponents[i], WORDS);
    }
    rvmod_pow_batch(x, x, exponents[0], RVMOD_SHORTEST_BATCHED_EXPONENT, count, modulus, room);
    for (size_t i = 0; i < count; i++) {
        mpz_powm(bases[i], bases[i], mpz_roinit_n(exponent, exponents[i], WORDS), p);
        expect(x + i * step, bases[i], "a power in a batch");
        mpz_clear(bases[i]);
    }
    free(x), free(room);
}

/* Checks that the last state was kept, and takes the next. */
static void change_float_state(void)
{
    static size_t changes;
    if (changes > 0 && _mm_getcsr() != float_states[(changes - 1) % STATES]) {
        printf("the floating-point state became %#x\n", _mm_getcsr());
        exit(1);
    }
    _mm_setcsr(float_states[changes++ % STATES]);
}

static void check_modulus(rvmod_status status)
{
    if (status != RVMOD_OK) {
        puts(rvmod_status_text(status));
        exit(status == RVMOD_BACKEND_UNAVAILABLE ? 77 : 1);
    }
    scratch = malloc(8 * rvmod_scratch_words(modulus));
    mpz_t a, b;
    mpz_inits(a, b, NULL);
    for (unsigned i = 0; i < INPUTS; i++) {
        choose(a, i);
        choose(b, INPUTS - 1 - i);
        change_float_state();
        check_pair(a, b);
        check_pair(a, a);
    }
    check_power(a, 0);
    check_power(a, CHAIN);
    change_float_state();
    if (rvmod_batch_lanes(modulus) > 1)
        check_batch();
    puts(rvmod_backend_name(modulus));
    mpz_clears(a, b, NULL);
    free(scratch);
    rvmod_free(modulus);
}

int main(int count, char **arguments)
{
    gmp_randinit_default(generator);
    mpz_init(p);
    change_float_state();
#ifdef PMNS
    extern const rvmod_pmns_parameters PMNS;
    mpz_import(p, PMNS.words, -1, 8, 0, 0, PMNS.p);
    check_modulus(rvmod_pmns_new(&modulus, &PMNS, arguments[1]));
#endif
    for (int i = 2; i < count; i++) {
        mpz_rrandomb(p, generator, strtoul(arguments[i], NULL, 10));
        mpz_setbit(p, 0);
        check_modulus(
            rvmod_rns_new(&modulus, mpz_limbs_read(p), mpz_size(p), ADDITIONS, arguments[1]));
    }
    change_float_state();
    return 0;
}
