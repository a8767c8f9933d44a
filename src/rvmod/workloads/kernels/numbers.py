"""How each number system lays out a value, and the big-integer answer that a chain must reach."""

import functools
import random
from abc import ABC, abstractmethod
from collections.abc import Sequence

from rvmod.params import c_source, multiword, rns
from rvmod.params.tables import make_tables


class Numbers(ABC):
    """A chain of Montgomery products z = z y, starting from z = x; or of squares."""

    family: str  # the library's name for the kernel
    size: int  # its channels, digits or coefficients
    scratch_words: int
    kernels = ""  # C that defines its products, where no source file does

    def __init__(self, p: int, radix: int, bound: int) -> None:
        self.p, self.radix, self.bound = p, radix, bound

    @abstractmethod
    def encode(self, value: int) -> list[int]: ...

    @abstractmethod
    def decode(self, words: Sequence[int]) -> int | None:
        """None if the words are not a well-formed value."""

    @abstractmethod
    def system(self) -> object: ...

    @property
    def macros(self) -> dict[str, int]:
        """What kernels/applications must know of it."""
        return {}

    def definitions(self, squares: bool) -> str:
        """Of `parameters`, and of `product(z, y, scratch)`."""
        family, y = self.family, "z" if squares else "y"
        return (
            f"#include <rvmod/{family}.h>\n"
            + c_source.structure(f"rvmod_{family}_system", "parameters", self.system())
            + "#define product(z, y, scratch) "
            + f"rvmod_{family}_mul(z, z, {y}, &parameters, scratch)\n"
        )

    def source(self, x: int, y: int, rounds: int, squares: bool = False) -> str:
        """The definitions that kernels/programs/workload.h declares."""
        start = self.encode(x)
        return (
            '#include "workload.h"\n'
            + self.definitions(squares)
            + c_source.array("static const uint64_t factor", self.encode(y))
            + c_source.array("uint64_t workload_result", start)
            + f"_Alignas(64) static uint64_t scratch[{self.scratch_words}];\n"
            f"const size_t workload_rounds = {rounds}, workload_result_words = {len(start)};\n"
            "void workload_step(void) { product(workload_result, factor, scratch); }\n"
        )

    def is_right(self, words: Sequence[int], x: int, y: int | None, rounds: int) -> bool:
        """With no y, of a chain of squares."""
        value = self.decode(words)
        if value is None or value >= self.bound:
            return False
        inverse = pow(self.radix, -1, self.p)
        for _ in range(rounds):
            x = x * (x if y is None else y) * inverse % self.p
        return value % self.p == x


class RnsNumbers(Numbers):
    family = "rns"

    def __init__(self, bases: rns.RnsSystem, extension: str, layout: str) -> None:
        super().__init__(bases.p, bases.first.product, bases.bound)
        self.bases, self.extension, self.layout = bases, extension, layout
        self.size, self.scratch_words = bases.channels, 4 * bases.channels + 32

    def encode(self, value: int) -> list[int]:
        return self.bases.words(value)

    def decode(self, words: Sequence[int]) -> int | None:
        if len(words) != 2 * self.size + 1:
            return None
        value = self.bases.first.value(words[: self.size])
        kept = 2 * self.size + (self.extension == "shenoy-kumaresan")
        return value if list(words[:kept]) == self.encode(value)[:kept] else None

    def system(self) -> object:
        return make_tables(self.bases, self.extension, self.layout)


class MultiwordNumbers(Numbers):
    family = "multiword"

    def __init__(self, p: int) -> None:
        self.constants = multiword.make_system(p)
        self.size, self.scratch_words = self.constants.digits, 6 * self.constants.digits + 64
        super().__init__(p, self.constants.montgomery_radix, 2 * p)

    def encode(self, value: int) -> list[int]:
        return multiword.to_digits(value, self.size)

    def decode(self, words: Sequence[int]) -> int | None:
        value = multiword.from_digits(words)
        return value if list(words) == self.encode(value) else None

    def system(self) -> object:
        return self.constants


@functools.cache
def seeded_inputs(bits: int) -> tuple[int, int, int]:
    """p, x and y. Every kernel of one size gets the same, and they never change."""
    generator = random.Random(bits)
    p = generator.getrandbits(bits) | 1 << bits - 1 | 1
    return p, generator.getrandbits(bits) % p, generator.getrandbits(bits) % p
