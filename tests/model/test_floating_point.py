"""Every floating-point operation against Spike, in every rounding mode, on hard operands."""

import pytest
from support import run_c, words

# ft0 to ft2 and a0 hold the operands, and the result goes to ft0 or a0.
FORMS = {
    "add sub mul div min max sgnj sgnjn sgnjx": "f{name}.{size} ft0, ft0, ft1",
    "madd msub nmadd nmsub": "f{name}.{size} ft0, ft0, ft1, ft2",
    "sqrt": "f{name}.{size} ft0, ft0",
    "eq lt le": "f{name}.{size} a0, ft0, ft1",
    "class cvt.w cvt.wu cvt.l cvt.lu": "f{name}.{size} a0, ft0",
    "w wu l lu": "fcvt.{size}.{name} ft0, a0",
    "resize": "fcvt.{other}.{size} ft0, ft0",
}
LINES = {
    size: [
        form.format(name=name, size=size, other=other)
        for names, form in FORMS.items()
        for name in names.split()
    ]
    for size, other in ("sd", "ds")
}
SOURCE = """
#define BIAS ((1 << (EXPONENT - 1)) - 1)
static uint64_t state = 88172645463325252, digests[COUNT];
static uint64_t next(void) {
    state ^= state << 13, state ^= state >> 7;
    return state ^= state << 17;
}

/* Random bits, or runs of ones and zeros, which bring ties and long carries. */
static uint64_t pattern(void) {
    const uint64_t r = next(), run = -1ULL << (r >> 8 & 63);
    const uint64_t choices[] = {next(), run, ~run, run ^ -1ULL << (r >> 16 & 63), 0, next() & run,
                                1ULL << (r >> 8 & 63), next() >> (r >> 8 & 63)};
    return choices[r % 8];
}

/* Its exponent is near an end of the range, a single's ends, 1, or an integer type's limit. */
static uint64_t operand(void) {
    const uint64_t r = next();
    const int centres[] = {0, 2 * BIAS + 1, BIAS, BIAS, BIAS + 31, BIAS + 63, BIAS / 2,
                           BIAS - 127, BIAS + 127, BIAS - FRACTION, FRACTION, BIAS * 3 / 2};
    const uint64_t exponent = (centres[r % 12] + (int)(r >> 8 & 3) - 2) & (2 * BIAS + 1);
    const uint64_t box = FRACTION == 23 && r >> 16 & 63 ? -1ULL << 32 : 0;
    return box | (r >> 63 << EXPONENT | exponent) << FRACTION | (pattern() & ~(-1ULL << FRACTION));
}

#define TRY(number, line) do { \\
    register uint64_t integer __asm__("a0") = whole; uint64_t real, flags; \\
    __asm__ volatile("fmv.d.x ft0, %3; fmv.d.x ft1, %4; fmv.d.x ft2, %5;" line \\
                     "; fmv.x.d %1, ft0; fsflags %2, x0" \\
                     : "+&r"(integer), "=r"(real), "=r"(flags) \\
                     : "r"(a), "r"(b), "r"(c) : "ft0", "ft1", "ft2"); \\
    digests[number] = (digests[number] ^ digests[number] >> 29) * 0x9e3779b97f4a7c15 \\
                      + real + 3 * integer + 5 * flags; } while (0);

int main(void) {
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t a = operand(), b = operand(), c = operand();
        const uint64_t whole = pattern();
        if (round % 7 == 0) b = a ^ (next() & 3);
        if (round % 3 == 0) /* so that a fused operation cancels */
            __asm__ volatile("fmv.d.x ft0, %1; fmv.d.x ft1, %2; fmul." SIZE " ft0, ft0, ft1;"
                             "fmv.x.d %0, ft0; fsflags x0"
                             : "=r"(c) : "r"(a), "r"(b) : "ft0", "ft1");
        __asm__ volatile("fsrm %0" : : "r"(round % 5));
        TRIALS
    }
    rvmod_write(digests, sizeof digests);
    return 0;
}
"""


def program(size, rounds):
    fraction, exponent = {"s": (23, 8), "d": (52, 11)}[size]
    trials = " ".join(f'TRY({number}, "{line}")' for number, line in enumerate(LINES[size]))
    values = {"FRACTION": fraction, "EXPONENT": exponent, "SIZE": f'"{size}"', "ROUNDS": rounds}
    values |= {"COUNT": len(LINES[size]), "TRIALS": trials}
    return "".join(f"#define {name} {value}\n" for name, value in values.items()) + SOURCE


@pytest.mark.parametrize("rounds", [8000, pytest.param(400_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("size", LINES)
def test_results_and_flags_are_spikes(model, spike, size, rounds):
    ours, theirs = (
        words(run_c(engine, "minor", program(size, rounds), max_cycles=10**10).stdout)
        for engine in (model, spike)
    )
    assert len(set(theirs)) > len(theirs) - 3
    assert dict(zip(LINES[size], ours, strict=True)) == dict(zip(LINES[size], theirs, strict=True))
