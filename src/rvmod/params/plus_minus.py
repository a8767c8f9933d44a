"""The base and the constants of the plus-minus inversion."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from rvmod.errors import InputError
from rvmod.params.rns import MOST_CHANNELS, Base, coprime_moduli, estimate_error_is_small


@dataclass(frozen=True)
class PlusMinusSystem:
    """The fields of `rvmod_plus_minus_system`."""

    channels: int
    moduli: Sequence[int]
    digit_factors: Sequence[int]
    cofactors: Sequence[int]
    p: Sequence[int]
    constants: Sequence[int]
    steps: Sequence[int]


def choose_base(p: int, word_bits: int, least_channels: int = 1) -> Base:
    """Values lie within 5 p of zero, and must stay in the lower half of the base's range."""
    moduli: list[int] = []
    for m in itertools.islice(coprime_moduli(word_bits, 1, step=4), MOST_CHANNELS):
        moduli.append(m)
        if not estimate_error_is_small([(1 << word_bits) - each for each in moduli], word_bits):
            break
        if len(moduli) >= least_channels and Base(tuple(moduli)).product > 10 * p:
            return Base(tuple(moduli))
    raise InputError(
        f"a {p.bit_length():,}-bit modulus is too large for words of {word_bits} bits."
    )


def make_system(p: int, base: Base) -> PlusMinusSystem:
    channels = list(zip(base.moduli, base.cofactor_inverses, strict=True))

    def digits(numerator: int, denominator: int = 1) -> list[int]:
        return [numerator * inverse * pow(denominator, -1, m) % m for m, inverse in channels]

    def offsets(residue: int, divisor: int, biases: int) -> list[int]:
        """The operand carries `biases` times 4 p, and the result must carry it once."""
        multiple = min((k for k in (0, 1, -1, 2) if (residue + k * p) % divisor == 0), key=abs)
        return digits((multiple + 4 * (divisor - biases)) * p, divisor)

    def row(residue: int, divisor: int, biases: int) -> list[int]:
        scales = [pow(divisor, -1, m) for m in base.moduli]
        both = (offsets(each, divisor, biases) for each in (0, residue))
        return [
            word for channel in zip(base.moduli, scales, *both, strict=True) for word in channel
        ]

    kinds = ((2, 1), (4, 1), (4, 2), (4, 0))
    return PlusMinusSystem(
        channels=len(channels),
        moduli=base.moduli,
        digit_factors=base.cofactor_inverses,
        cofactors=[base.product // m % m for m in base.moduli],
        p=base.residues(p),
        constants=[word for value in (0, 1, -1, p) for word in digits(value + 4 * p)],
        steps=[word for kind in kinds for residue in range(4) for word in row(residue, *kind)],
    )
