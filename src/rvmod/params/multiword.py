"""The constants of kernels/multiword."""

from collections.abc import Sequence
from dataclasses import dataclass

from rvmod.errors import InputError

DIGIT_BITS = 60
INVERSE_DIGITS = 8


@dataclass(frozen=True)
class MultiwordSystem:
    """The fields of `rvmod_multiword_system`."""

    digits: int
    modulus: Sequence[int]
    inverse: Sequence[int]

    @property
    def montgomery_radix(self) -> int:
        return 1 << DIGIT_BITS * self.digits


def to_digits(value: int, count: int) -> list[int]:
    return [value >> DIGIT_BITS * place & (1 << DIGIT_BITS) - 1 for place in range(count)]


def from_digits(digits: Sequence[int]) -> int:
    return sum(digit << DIGIT_BITS * place for place, digit in enumerate(digits))


def make_system(p: int) -> MultiwordSystem:
    if p < 3 or p % 2 == 0:
        raise InputError("Montgomery multiplication needs an odd modulus of at least 3.")
    # Two spare bits keep values below 2p with no final subtraction.
    digits = -(-(p.bit_length() + 2) // DIGIT_BITS)
    inverse = pow(-p, -1, 1 << DIGIT_BITS * INVERSE_DIGITS)
    return MultiwordSystem(digits, to_digits(p, digits), to_digits(inverse, INVERSE_DIGITS))


@dataclass(frozen=True)
class Digits:
    """How a generated kernel holds a number."""

    bits: int
    count: int

    @property
    def radix(self) -> int:
        return 1 << self.bits * self.count

    def of(self, value: int) -> list[int]:
        return [value >> self.bits * place & (1 << self.bits) - 1 for place in range(self.count)]

    def value(self, digits: Sequence[int]) -> int:
        return sum(digit << self.bits * place for place, digit in enumerate(digits))
