"""The RNS inversion kernels on this machine, at any word size, with their operations counted."""

import ctypes
import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from rvmod import paths
from rvmod.native.building import shared_object
from rvmod.native.library import Words, as_array, zeros
from rvmod.params import plus_minus, rns
from rvmod.params.inversion import METHODS as METHODS
from rvmod.params.inversion import NO_INVERSE_OF_ZERO as NO_INVERSE_OF_ZERO
from rvmod.params.inversion import WORD_BITS as WORD_BITS
from rvmod.params.inversion import no_inverse, require_odd_modulus, require_prime_modulus
from rvmod.workloads.kernels import applications
from rvmod.workloads.kernels.numbers import RnsNumbers


@dataclass(frozen=True)
class Counts:
    """As in kernels/rns/words/counting.h."""

    products: int
    sums: int
    cox_additions: int
    iterations: int


def as_structure(value: object, kept: list[Words]) -> list[int]:
    """Every field of the kernels' structures takes one word. `kept` keeps their arrays alive."""
    assert dataclasses.is_dataclass(value)
    words = []
    for item in (getattr(value, field.name) for field in dataclasses.fields(value)):
        if isinstance(item, Sequence):
            kept.append(as_array(item))
            words.append(ctypes.addressof(kept[-1]))
        else:
            words += [item] if isinstance(item, int) else as_structure(item, kept)
    return words


class Inverter:
    def __init__(
        self, p: int, method: str = METHODS[0], word_bits: int = 63, least_channels: int = 1
    ) -> None:
        require_odd_modulus(p, word_bits)
        self.p, self.method = p, method
        self._kept: list[Words] = []
        if method == "fermat":
            bases = rns.smallest_system(p, word_bits, least_channels)
            require_prime_modulus(p)
            numbers = RnsNumbers(bases, "kawamura", "textbook")
            field = applications.make_field(numbers)
            self.base, self._encode, room = bases.first, numbers.encode, field.scratch_words
            system: object = field
        else:
            self.base = plus_minus.choose_base(p, word_bits, least_channels)
            self._encode, room = self.base.residues, 4 * len(self.base.moduli)
            system = plus_minus.make_system(p, self.base)
        self._system, self._scratch = as_array(as_structure(system, self._kept)), zeros(room)
        sources = (
            applications.PLUS_MINUS,
            applications.SOURCES / "fermat.c",
            paths.KERNELS / "rns/rns.c",
        )
        macros = ('-DRVMOD_WORDS="words/counting.h"', '-DRVMOD_SUMS="textbook.h"')
        self._code = shared_object(["-O1", *macros, f"-DRVMOD_WORD_BITS={word_bits}", *sources])
        self._code.rvmod_plus_minus_invert.restype = ctypes.c_bool

    def invert(self, a: int) -> int:
        a %= self.p
        if a == 0:
            raise no_inverse(a, self.p)
        words = as_array(self._encode(a))
        arguments = (words, words, self._system, self._scratch)
        if self.method == "fermat":
            self._code.field_invert_plain(*arguments)
        elif not self._code.rvmod_plus_minus_invert(*arguments):
            raise no_inverse(a, self.p)
        return self.base.value(words[: len(self.base.moduli)]) % self.p

    def count(self, operands: Sequence[int]) -> Counts:
        """The operations that all these inversions take."""
        counters = (ctypes.c_uint64 * 4).in_dll(self._code, "rvmod_counts")
        counters[:] = [0] * 4
        for a in operands:
            self.invert(a)
        return Counts(*counters[:])
