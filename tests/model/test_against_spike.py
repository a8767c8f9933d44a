"""The functional core against Spike, on seeded streams of random instructions."""

import random

import pytest
from support import run_c

POOL = [f"x{number}" for number in (0, *range(5, 8), *range(9, 18), 28, 29, 30)]  # s0 is the base
BINARY = """add sub sll slt sltu xor srl sra or and addw subw sllw srlw sraw
    mul mulh mulhsu mulhu mulw div divu rem remu divw divuw remw remuw
    sh1add sh2add sh3add add.uw sh1add.uw sh2add.uw sh3add.uw
    andn orn xnor min minu max maxu rol ror rolw rorw"""
UNARY = "clz ctz cpop clzw ctzw cpopw sext.b sext.h zext.h orc.b rev8 mv"
IMMEDIATE = dict.fromkeys(("addi", "slti", "sltiu", "xori", "ori", "andi", "addiw"), (-2048, 2047))
IMMEDIATE |= dict.fromkeys(("slli", "srli", "srai", "rori", "slli.uw"), (0, 63))
IMMEDIATE |= dict.fromkeys(("slliw", "srliw", "sraiw", "roriw"), (0, 31))
ACCESSES = {
    "lb": 1,
    "lbu": 1,
    "lh": 2,
    "lhu": 2,
    "lw": 4,
    "lwu": 4,
    "ld": 8,
    "sb": 1,
    "sh": 2,
    "sw": 4,
    "sd": 8,
}
EDGES = [0, 1, -1, 2**31, 2**31 - 1, -(2**31), 2**32, -(2**63), 2**63 - 1]


def random_lines(generator):
    pick = generator.choice
    rd, a, b = pick(POOL), pick(POOL), pick(POOL)
    a = rd if generator.random() < 0.5 else a  # which lets the assembler compress it
    name, (low, high) = pick(list(IMMEDIATE.items()))
    access, size = pick(list(ACCESSES.items()))
    base, width, offset = pick(("s0", "sp")), pick("wd"), generator.randrange(32)
    atomic = pick(("swap", "add", "xor", "and", "or", "min", "max", "minu", "maxu"))
    test = pick(("eq", "ne", "lt", "ge", "ltu", "geu"))
    skipped = "\n".join([f"addi {rd}, {rd}, 3"] * pick((1, 2, 50)))
    return pick(
        [
            *[f"{pick(BINARY.split())} {rd}, {a}, {b}"] * 8,
            *[f"{name} {rd}, {a}, {generator.randint(*pick([(low, high), (max(low, -32), 31)]))}"]
            * 4,
            *[f"{access} {rd}, {size * offset}({base})"] * 3,
            *[f"li {rd}, {pick([*EDGES, generator.getrandbits(63)])}"] * 2,
            f"{pick(UNARY.split())} {rd}, {a}",
            f"lui {rd}, {pick((1, 31, 0xFFFE0, generator.getrandbits(20)))}",
            f"addi x31, sp, {4 * offset + 4}\nsub {rd}, x31, sp",
            f"amo{atomic}.{width} {rd}, {a}, (s0)",
            f"2: lr.{width} x31, (s0)\nsc.{width} x31, {a}, (s0)\nbnez x31, 2b",
            f"fmv.d.x f8, {a}\nfsd f8, {8 * offset}({base})\nflw f9, 8(s0)\nfmv.x.d {rd}, f9",
            f"csrr{pick('wsc')} {rd}, {pick(('fflags', 'frm', 'fcsr'))}, {a}",
            *[f"b{test} {a}, {pick((b, 'x0'))}, 1f\n{skipped}\n1:"] * 2,
            f"j 1f\n{skipped}\n1:",
            f"lla x31, 1f\njalr x31\n{skipped}\n1:",
        ]
    )


def random_program(seed, length=4000):
    """Results are folded into a running sum, so that a wrong one is not overwritten unseen."""
    generator = random.Random(seed)
    fold = "\n".join(["rori s2, s2, 7", *(f"add s2, s2, {register}" for register in POOL[1:])])
    lines = [
        ".option push",
        ".option arch, +zba, +zbb",
        "mv s3, sp",
        "lla s0, area",
        "addi sp, s0, 256",
    ]
    lines += [f"li {register}, {generator.getrandbits(63)}" for register in [*POOL[1:], "s2"]]
    for step in range(length):
        lines += [random_lines(generator), *([fold] if step % 4 == 0 else [])]
    lines += ["sd s2, 0(s0)", "mv sp, s3", ".option pop"]
    code = "\n".join(lines).replace("\n", "\\n")
    clobbered = ", ".join(
        f'"{name}"' for name in [*POOL[1:], "x31", "s0", "s2", "s3", "f8", "f9", "memory"]
    )
    return f"""uint64_t area[64];
    int main(void) {{ __asm__ volatile("{code}" ::: {clobbered});
        rvmod_write(area, sizeof area); return 0; }}"""


@pytest.mark.parametrize("seed", range(6))
def test_random_stream_ends_in_the_same_state(model, spike, seed):
    source = random_program(seed)
    wanted = run_c(spike, "minor", source).stdout
    assert any(wanted)
    assert [run_c(model, core, source).stdout for core in ("minor", "o3")] == [wanted, wanted]
