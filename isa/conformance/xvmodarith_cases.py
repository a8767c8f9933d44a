"""Conformance cases for Xvmodarith. The expected values follow the specification's words in plain
integers, and owe nothing to xvmodarith.toml."""

import itertools
import random
from collections.abc import Iterator
from typing import NamedTuple

FUNCT3 = {"vmulmod": 0, "vaddmod": 1, "vsubmod": 2, "vmaccmod": 3}
FUNCT2 = {"vvv": 0, "xvv": 1, "vvx": 2, "xvx": 3}
ELEMENT_BITS = (16, 32, 64)
# LMUL in eighths, by its name in vsetvli.
GROUPS = {"mf4": 2, "mf2": 4, "m1": 8, "m2": 16, "m4": 32, "m8": 64}

Element = tuple[int, int, int, int]  # the old vd, the two sources and the modulus


class Case(NamedTuple):
    name: str
    form: str
    bits: int
    group: str
    length: int  # vl
    registers: tuple[int, ...]  # vd, vs1, vs2 and vs3, where the form has no integer register


def expected(name: str, bits: int, element: Element) -> int:
    old, a, b, m = (value % (1 << bits) for value in element)
    exact = {"vmulmod": a * b, "vaddmod": a + b, "vsubmod": a - b, "vmaccmod": old + a * b}[name]
    return exact % (m or 1 << bits)


def encoding(name: str, form: str, vd: int, first: int, vs2: int, modulus: int) -> int:
    fields = modulus << 27 | FUNCT2[form] << 25 | vs2 << 20 | first << 15 | vd << 7
    return fields | FUNCT3[name] << 12 | 0x5B


def elements(bits: int, seeded: int = 200) -> list[Element]:
    """Every pair of edge values at each edge modulus, then seeded values of any length."""
    top = 1 << bits
    generator = random.Random(bits)
    found: list[Element] = []
    for m in (0, 1, 2, top // 2, top // 2 + 1, top - 1):
        edges = sorted({value % top for value in (0, 1, m - 1, m, top - 1)})
        found += [(generator.choice(edges), a, b, m) for a, b in itertools.product(edges, edges)]

    def value() -> int:
        return generator.getrandbits(generator.choice((bits, generator.randint(1, bits))))

    return found + [(value(), value(), value(), value()) for _ in range(seeded)]


def shapes(vlen: int) -> Iterator[Case]:
    """Each instruction at every element size and register group, with no element, one, a tail
    that starts inside a register, and none. The registers coincide in every way in turn."""
    aliasings = itertools.cycle(itertools.product((0, 8, 16, 24), repeat=4))
    for bits, (group, eighths) in itertools.product(ELEMENT_BITS, GROUPS.items()):
        most = vlen * eighths // 8 // bits
        if bits > 8 * eighths:
            continue  # such a vtype is not valid
        for length, name, form in itertools.product(sorted({0, 1, most - 1, most}), FUNCT3, FUNCT2):
            yield Case(name, form, bits, group, length, next(aliasings))


def illegal() -> dict[str, tuple[str, int]]:
    """By cause: the assembly that sets the vector state, and a word that must then trap."""
    valid, word = "vsetivli x0, 4, e32, m2, tu, mu", encoding("vmulmod", "vvv", 2, 4, 6, 8)
    misaligned = {
        f"a misaligned {field}": (valid, word | 1 << shift)
        for field, shift in (("vd", 7), ("vs1", 15), ("vs2", 20), ("vs3", 27))
    }
    return misaligned | {
        "vill": ("vsetivli x0, 4, e64, mf8, tu, mu", word),
        "elements of 8 bits": ("vsetivli x0, 4, e8, m2, tu, mu", word),
        "vstart": (f"{valid}; csrwi vstart, 1", word),
        "another funct3": (valid, word | 4 << 12),
    }
