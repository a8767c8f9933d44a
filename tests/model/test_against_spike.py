"""The functional core against Spike, on seeded streams of random instructions."""

import random

import pytest
from support import run_c

from rvmod.errors import RunError

POOL = [f"x{number}" for number in (0, *range(5, 8), *range(9, 18), 28, 29, 30)]  # s0 is the base
BINARY = """add sub sll slt sltu xor srl sra or and addw subw sllw srlw sraw
    mul mulh mulhsu mulhu mulw div divu rem remu divw divuw remw remuw
    sh1add sh2add sh3add add.uw sh1add.uw sh2add.uw sh3add.uw
    andn orn xnor min minu max maxu rol ror rolw rorw"""
UNARY = "clz ctz cpop clzw ctzw cpopw sext.b sext.h zext.h orc.b rev8 mv"
BINARY_BITS = """bclr bext binv bset clmul clmulh clmulr pack packh packw xperm4 xperm8
    aes64es aes64esm aes64ds aes64dsm aes64ks2"""
UNARY_BITS = """brev8 aes64im sha256sum0 sha256sum1 sha256sig0 sha256sig1
    sha512sum0 sha512sum1 sha512sig0 sha512sig1"""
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


def base_lines(generator):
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


def bit_lines(generator):
    pick = generator.choice
    rd, a, b = pick(POOL), pick(POOL), pick(POOL)
    return pick(
        [
            *[f"{pick(BINARY_BITS.split())} {rd}, {a}, {b}"] * 6,
            *[f"{pick(UNARY_BITS.split())} {rd}, {a}"] * 3,
            f"b{pick(('clr', 'ext', 'inv', 'set'))}i {rd}, {a}, {generator.randrange(64)}",
            f"aes64ks1i {rd}, {a}, {generator.randrange(11)}",
            f".insn r OP, {pick((5, 7))}, 7, {rd}, {a}, {pick((b, 'x0'))}",  # Zicond
            f"li {rd}, {pick([*EDGES, generator.getrandbits(63), 0x0102_0908_0700_0503])}",
        ]
    )


def zcb_lines(generator):
    """As halfwords, since binutils 2.40 does not know them. Register 0 is s0, the base."""
    pick = generator.choice
    first, second, offset = generator.randrange(1, 8), generator.randrange(1, 8), pick(range(4))
    access = pick((0x8000, 0x8400, 0x8800, 0x8C00))
    offset &= 1 if access == 0x8C00 else 3
    half = pick(
        [
            access | offset << 5 | second << 2,
            0x9C61 | first << 7 | generator.randrange(6) << 2,
            0x9C41 | first << 7 | second << 2,
        ]
    )
    return f"li x{8 + pick(range(1, 8))}, {generator.getrandbits(63)}\n.2byte {half}"


def float_lines(generator):
    """test_floating_point.py tries the hard operands; these mix with branches and accesses."""
    pick = generator.choice
    d, a, b, c = (f"f{generator.randrange(8, 14)}" for _ in range(4))
    x, size, mode = pick(POOL), pick("sd"), pick(("rne", "rtz", "rdn", "rup", "rmm", "dyn"))
    width, offset = (
        {"s": "w", "d": "d"}[size],
        f"{8 * generator.randrange(32)}({pick(('s0', 'sp'))})",
    )
    fused = pick(("madd", "msub", "nmadd", "nmsub"))
    return pick(
        [
            *[f"f{pick(('add', 'sub', 'mul', 'div'))}.{size} {d}, {a}, {b}, {mode}"] * 3,
            *[f"fcvt.{size}.l{pick(('', 'u'))} {d}, {x}, {mode}"] * 3,
            *[f"fmv.x.{width} {x}, {a}"] * 2,
            f"f{fused}.{size} {d}, {a}, {b}, {c}, {mode}",
            f"fsqrt.{size} {d}, {a}, {mode}",
            f"f{pick(('min', 'max', 'sgnj', 'sgnjn', 'sgnjx'))}.{size} {d}, {a}, {b}",
            f"fcvt.{pick(('w', 'wu', 'l', 'lu'))}.{size} {x}, {a}, {mode}",
            f"fmv.{width}.x {d}, {x}",
            f"f{pick('ls')}{width} {d}, {offset}",
            # What the wrong path raises must not stay raised.
            f"flt.{size} x31, {a}, {b}\nbeqz x31, 1f\nfdiv.{size} {d}, {c}, {b}\n1:",
            f"fsflags {x}, x0",
            f"fsrmi {generator.randrange(5)}",
            f"li {x}, {generator.getrandbits(pick((8, 40, 63)))}",
        ]
    )


def random_program(lines_from, seed, length=4000):
    """Results are folded into a running sum, so that a wrong one is not overwritten unseen."""
    generator = random.Random(seed)
    fold = "\n".join(["rori s2, s2, 7", *(f"add s2, s2, {register}" for register in POOL[1:])])
    lines = [
        ".option push",
        ".option arch, +zba, +zbb, +zbc, +zbs, +zbkb, +zbkx, +zkne, +zknd, +zknh",
        "mv s3, sp",
        "lla s0, area",
        "addi sp, s0, 256",
    ]
    lines += [f"li {register}, {generator.getrandbits(63)}" for register in [*POOL[1:], "s2"]]
    floats = [f"f{number}" for number in range(8, 14)]
    lines += [f"fcvt.d.l {name}, s2" for name in floats]
    for step in range(length):
        lines += [lines_from(generator), *([fold] if step % 4 == 0 else [])]
    lines += ["sd s2, 0(s0)", "mv sp, s3", ".option pop"]
    code = "\n".join(lines).replace("\n", "\\n")
    clobbered = ", ".join(
        f'"{name}"' for name in [*POOL[1:], "x31", "s0", "s2", "s3", *floats, "memory"]
    )
    return f"""uint64_t area[64];
    int main(void) {{ __asm__ volatile("{code}" ::: {clobbered});
        rvmod_write(area, sizeof area); return 0; }}"""


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("lines_from", [base_lines, bit_lines, zcb_lines, float_lines])
def test_random_stream_ends_in_the_same_state(model, spike, lines_from, seed):
    source = random_program(lines_from, seed)
    wanted = run_c(spike, "minor", source).stdout
    assert any(wanted)
    assert [run_c(model, core, source).stdout for core in ("minor", "o3")] == [wanted, wanted]


def test_same_encodings_are_legal(model, spike):
    """One word that the specification reserves beside each family of the newer instructions."""
    for word in (0x31B51513, 0x02005053, 0x5A107053, 0x42107053, 0x00018C40, 0x00019C79):
        source = f'int main(void) {{ __asm__ volatile(".word {word}"); return 0; }}'
        for engine in (model, spike):
            with pytest.raises(RunError, match="illegal instruction"):
                run_c(engine, "o3", source)
