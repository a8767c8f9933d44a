"""Seeded programs made of raw instruction words, so that no compiler or linker shapes them."""

import random
import struct

CODE, DATA, DATA_BYTES = 0x10000, 0x400000, 1 << 20
RA, BASE, NOISE, SCRATCH, COUNTER, OUTER, MODULUS, MASK = 1, 8, 9, 31, 18, 19, 20, 21
POOL = (6, 7, 10, 11, 12, 13, 14, 15, 16, 28)
ECALL, RETURN = 0x73, 0x8067


def r_type(opcode, funct3, funct7, rd, rs1, rs2):
    return struct.pack("<I", funct7 << 25 | rs2 << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode)


def i_type(opcode, funct3, rd, rs1, immediate):
    return r_type(opcode, funct3, immediate >> 5 & 127, rd, rs1, immediate & 31)


def store(funct3, rs1, rs2, offset):
    return r_type(0x23, funct3, offset >> 5 & 127, offset & 31, rs1, rs2)


def scattered(value, places):
    """The bits of a value in the order that an encoding lists them, highest first."""
    return sum((value >> bit & 1) << at for at, bit in enumerate(reversed(places)))


def branch(funct3, rs1, rs2, offset):
    high, low = scattered(offset, (12, 10, 9, 8, 7, 6, 5)), scattered(offset, (4, 3, 2, 1, 11))
    return r_type(0x63, funct3, high, low, rs1, rs2)


def jal(rd, offset):
    bits = scattered(offset, (20, *range(10, 0, -1), 11, *range(19, 11, -1)))
    return struct.pack("<I", bits << 12 | rd << 7 | 0x6F)


def constant(rd, value):
    upper = struct.pack("<I", (value + 0x800) & 0xFFFFF000 | rd << 7 | 0x37)
    return upper + i_type(0x13, 0, rd, rd, value)


def system_call(number):
    return i_type(0x13, 0, 17, 0, number) + struct.pack("<I", ECALL)


def repeated(counter, times, body):
    step = body + i_type(0x13, 0, counter, counter, -1)
    return constant(counter, times) + step + branch(0, counter, 0, 8) + jal(0, -len(step) - 4)


def executable(code, entry=0):
    header = b"\x7fELF\2\1\1".ljust(16, b"\0")
    header += struct.pack("<HHIQQQIHHHHHH", 2, 243, 1, CODE + entry, 64, 0, 1, 64, 56, 2, 64, 0, 0)
    header += struct.pack("<IIQQQQQQ", 1, 5, 4096, CODE, CODE, len(code), len(code), 4096)
    header += struct.pack("<IIQQQQQQ", 1, 6, 4096, DATA, DATA, 0, DATA_BYTES + 4096, 4096)
    return header.ljust(4096, b"\0") + code


class Pieces:
    """Each public method gives a few instructions that exercise one mechanism."""

    def __init__(self, seed):
        self._random = random.Random(seed)

    def pick(self, choices):
        # Only random() is promised to give the same numbers in every Python.
        return choices[int(self._random.random() * len(choices))]

    def _three(self):
        return self.pick(POOL), self.pick(POOL), self.pick(POOL)

    def _noise(self, shift):
        """Steps x -> 5 x + 1, and leaves its upper bits in the scratch register."""
        step = r_type(0x33, 4, 0x10, NOISE, NOISE, NOISE) + i_type(0x13, 0, NOISE, NOISE, 1)
        return step + i_type(0x13, 5, SCRATCH, NOISE, shift)

    def _access(self, base, span):
        size = self.pick((0, 1, 2, 3, 3, 3))
        offset = self.pick(range(0, span, 1 << size))
        if self.pick((True, False, False)):
            return store(size, base, self.pick(POOL), offset)
        return i_type(0x03, size, self.pick(POOL), base, offset)

    def stir(self):
        """Products and masks would soon bring every register to zero."""
        return self._noise(5) + r_type(0x33, 0, 0, self.pick(POOL), self.pick(POOL), SCRATCH)

    def alu(self):
        return r_type(0x33, self.pick(range(8)), 0, *self._three())

    def immediate(self):
        rd, rs1, _ = self._three()
        return i_type(0x13, self.pick((0, 4, 6)), rd, rs1, self.pick(range(-2048, 2048)))

    def compressed(self):
        rd, rs2, _ = self._three()
        return struct.pack("<H", self.pick((0x8002, 0x9002)) | rd << 7 | rs2 << 2)

    def multiply(self):
        return r_type(0x33, self.pick(range(4)), 1, *self._three())

    def divide(self):
        return r_type(0x33, self.pick(range(4, 8)), 1, *self._three())

    def modular(self):
        rs3 = self.pick((MODULUS, MODULUS, self.pick(POOL)))
        return r_type(0x0B, self.pick((0, 0, 1, 2)), rs3 << 2, *self._three())

    def stateful(self):
        if self.pick(range(6)) == 0:
            return r_type(0x2B, 7, 0, 0, self.pick(POOL), 0)
        return r_type(0x2B, self.pick(range(3)), 0, *self._three())

    def near(self):
        return self._access(BASE, self.pick((32, 256, 2048)))

    def aliasing(self):
        late = i_type(0x13, 7, SCRATCH, self.pick(POOL), 0x38)
        return late + r_type(0x33, 0, 0, SCRATCH, SCRATCH, BASE) + self._access(SCRATCH, 16)

    def far(self):
        place = r_type(0x33, 7, 0, SCRATCH, SCRATCH, MASK)
        place += r_type(0x33, 0, 0, SCRATCH, SCRATCH, BASE)
        return self._noise(20) + place + self._access(SCRATCH, 64)

    def guess(self):
        skipped = b"".join(self.pick((self.alu, self.near, self.compressed))() for _ in range(3))
        test = i_type(0x13, 7, SCRATCH, SCRATCH, self.pick((1, 1, 7, 63)))
        jump = branch(self.pick((0, 1)), SCRATCH, 0, len(skipped) + 4)
        return self._noise(self.pick((0, 2, 33))) + test + jump + skipped

    def short_guess(self):
        jump = struct.pack("<H", self.pick((0xC001, 0xE001)) | (15 - 8) << 7 | 3 << 3)
        return self._noise(33) + i_type(0x13, 7, 15, SCRATCH, 3) + jump + self.alu()

    def call(self):
        body = self.alu() + self.near() + struct.pack("<I", RETURN)
        return jal(0, len(body) + 4) + body + jal(RA, -len(body))

    def switch(self):
        target = i_type(0x13, 7, SCRATCH, SCRATCH, 12) + struct.pack("<I", 30 << 7 | 0x17)
        jump = r_type(0x33, 0, 0, 30, 30, SCRATCH) + i_type(0x67, 0, 0, 30, 12)
        cases = b"".join(self.alu() for _ in range(4))
        return self._noise(self.pick((0, 33))) + target + jump + cases

    def atomic(self):
        rd, rs2, _ = self._three()
        return r_type(0x2F, 3, self.pick((0, 2, 4, 0x10)), rd, BASE, rs2)

    def fence(self):
        return i_type(0x0F, 0, 0, 0, 0xFF)

    def counter(self):
        return i_type(0x73, 2, self.pick(POOL), 0, self.pick((0xC00, 0xC02)))

    def process_id(self):
        return system_call(172) + i_type(0x13, 0, 10, 0, 7)


ARITHMETIC = "alu alu immediate compressed multiply"
# The pieces, how many make a loop, its steps, the number of loops, and the bytes that `far` spans.
RECIPES = {
    "arithmetic": (f"{ARITHMETIC} {ARITHMETIC} divide", 30, 40, 6, 0),
    "modular": ("modular modular modular near near alu compressed", 40, 40, 6, 0),
    "state": (f"stateful stateful modular {ARITHMETIC} short_guess", 25, 30, 6, 0),
    "short-loops": (f"{ARITHMETIC} near modular", 4, 100, 20, 0),
    "forwarding": (f"near near near aliasing aliasing {ARITHMETIC} divide", 25, 40, 6, 0),
    "second-level": (f"far far near {ARITHMETIC}", 20, 40, 5, 1 << 17),
    "dram": ("far far far alu guess", 20, 40, 4, 1 << 20),
    "branches": (f"guess guess short_guess short_guess {ARITHMETIC} divide", 15, 50, 6, 0),
    "jumps": ("call call switch guess alu compressed", 12, 40, 6, 0),
    "large-code": (f"{ARITHMETIC} near call guess", 2500, 2, 2, 0),
    "ordered": (f"atomic fence counter process_id near near far {ARITHMETIC}", 25, 15, 5, 1 << 16),
    "fresh-pages": (f"far guess near {ARITHMETIC}", 15, 20, 4, 1 << 18),
    "everything": (
        f"{ARITHMETIC} {ARITHMETIC} divide modular stateful near near aliasing far guess "
        "short_guess call switch atomic",
        40,
        20,
        8,
        1 << 16,
    ),
}


def raw_program(name, seed=0):
    """It exits with a sum of its registers, so a wrong value shows as well as a wrong time."""
    kinds, length, steps, loops, span = RECIPES[name]
    pieces = Pieces(100 * seed + list(RECIPES).index(name))
    code = constant(BASE, DATA)
    if name == "fresh-pages":
        code = constant(BASE, DATA + 2 * DATA_BYTES) + constant(10, DATA + 3 * DATA_BYTES)
        code += system_call(214)
    code += constant(MASK, max(span - 8, 0)) + constant(MODULUS, 0x7FFF_E001)
    for register in (NOISE, *POOL):
        code += constant(register, pieces.pick(range(1 << 30)))
    body = b""
    for _ in range(loops):
        step = b"".join(getattr(pieces, pieces.pick(kinds.split()))() for _ in range(length))
        body += repeated(COUNTER, steps, step + pieces.stir())
    code += repeated(OUTER, 3, body)
    code += b"".join(r_type(0x33, 0, 0, 10, 10, register) for register in POOL)
    return executable(code + system_call(93))
