"""Whole operations to measure: a power, inversions, and a multiple of a point of P-256."""

import functools
import random
from collections.abc import Sequence
from dataclasses import dataclass

from rvmod import paths
from rvmod.params import c_source, p256, plus_minus
from rvmod.params.c_source import to_words
from rvmod.params.primes import NIST, seeded_prime
from rvmod.params.rns import Base
from rvmod.workloads.kernels.measuring import Measured
from rvmod.workloads.kernels.numbers import MultiwordNumbers, Numbers, seeded_inputs
from rvmod.workloads.kernels.variant import Variant
from rvmod.workloads.protocol import Target

SOURCES = paths.KERNELS / "applications"
PLUS_MINUS = paths.KERNELS / "rns" / "plus_minus.c"
BINARY = paths.KERNELS / "multiword" / "binary_inverse.c"

_INVERSION_HEADER = "<rvmod/inversion.h>"


@dataclass(frozen=True)
class Field:
    """The fields of `field` in kernels/applications/field.h."""

    system: object
    words: int
    bits: int
    product_scratch: int
    one: Sequence[int]
    radix_squared: Sequence[int]
    plain_one: Sequence[int]
    p_minus_two: Sequence[int]
    near: Sequence[int]
    far: Sequence[int]

    @property
    def scratch_words(self) -> int:
        return self.product_scratch + 40 * self.words  # FIELD_SCRATCH_VALUES


def make_field(numbers: Numbers) -> Field:
    p, encode = numbers.p, numbers.encode
    return Field(
        system=numbers.system(),
        words=len(encode(0)),
        bits=p.bit_length(),
        product_scratch=-(-numbers.scratch_words // 8) * 8,
        one=encode(numbers.radix % p),
        radix_squared=encode(numbers.radix**2 % p),
        plain_one=encode(1),
        p_minus_two=to_words(p - 2, p.bit_length() // 64 + 1),
        near=encode(16 * numbers.bound),
        far=encode(32 * numbers.bound),
    )


def _text(
    header: str,
    c_type: str,
    parameters: object,
    inputs: Sequence[Sequence[int]],
    result_words: int,
    scratch_words: int,
    call: str,
) -> str:
    """There is a round for each input, which `call` finds at `input`."""
    return (
        f'#include {header}\n#include "workload.h"\n'
        + c_source.structure(c_type, "parameters", parameters)
        + c_source.array("static const uint64_t inputs", [word for each in inputs for word in each])
        + f"_Alignas(64) uint64_t workload_result[{result_words}];\n"
        f"_Alignas(64) static uint64_t scratch[{scratch_words}];\n"
        f"const size_t workload_rounds = {len(inputs)}, workload_result_words = {result_words};\n"
        "static const uint64_t *input = inputs;\n"
        "void workload_step(void) {\n"
        f"{call}, &parameters, scratch); input += {len(inputs[0])}; }}\n"
    )


def _are_values(numbers: Numbers, wanted: Sequence[int], words: Sequence[int]) -> bool:
    size = len(words) // len(wanted)
    values = [numbers.decode(words[at * size : (at + 1) * size]) for at in range(len(wanted))]
    return all(
        value is not None and value < numbers.bound and (value - each) % numbers.p == 0
        for value, each in zip(values, wanted, strict=True)
    )


def _over_field(
    variant: Variant,
    numbers: Numbers,
    files: Sequence[str],
    inputs: Sequence[Sequence[int]],
    call: str,
    wanted: Sequence[int],
) -> Measured:
    field = make_field(numbers)
    macro = "" if isinstance(numbers, MultiwordNumbers) else "#define RVMOD_WORDS\n"
    text = _text(
        '"field.h"', "field", field, inputs, len(wanted) * field.words, field.scratch_words, call
    )
    return Measured(
        [variant.source, *(SOURCES / name for name in files)],
        macro + text,
        functools.partial(_are_values, numbers, wanted),
        len(inputs) * field.bits * len(files) * (numbers.size + 16) ** 2,
    )


def power(variant: Variant, target: Target) -> Measured:
    p, x, exponent = seeded_inputs(variant.modulus_bits)
    numbers = variant.numbers(p)
    base = numbers.encode(x * numbers.radix % p)
    inputs = [base + to_words(exponent, p.bit_length() // 64 + 1)]
    call = f"field_power(workload_result, input, input + {len(base)}"
    return _over_field(
        variant, numbers, ["power.c"], inputs, call, [pow(x, exponent, p) * numbers.radix]
    )


def p256_multiple(variant: Variant, scalar: int) -> Measured:
    numbers = variant.numbers(p256.P)
    assert (35 * numbers.bound) ** 2 <= numbers.radix * numbers.p, "sums would overflow"
    point = [
        word for each in p256.BASE_POINT for word in numbers.encode(each * numbers.radix % p256.P)
    ]
    call = f"p256_multiply(workload_result, input + {len(point)}, input"
    wanted = [each * numbers.radix for each in p256.multiple(scalar)]
    return _over_field(
        variant, numbers, ["p256.c", "fermat.c"], [point + to_words(scalar, 4)], call, wanted
    )


def _is_inverse(base: Base, a: int, p: int, words: Sequence[int]) -> bool:
    return (
        len(words) == len(base.moduli)
        and base.value(words) < 2 * p
        and base.value(words) * a % p == 1
    )


def p256_product(variant: Variant, target: Target) -> Measured:
    return p256_multiple(variant, random.Random(256).randrange(p256.ORDER // 2, p256.ORDER))


def _to_invert(variant: Variant) -> tuple[int, list[int]]:
    """The warming round has another input, or the predictor would learn the measured one's path."""
    p = NIST.get(variant.modulus_bits) or seeded_prime(variant.modulus_bits)
    return p, [random.Random(seed).randrange(1, p) for seed in (1, 2)]


def _inversion_work(variant: Variant) -> int:
    return 2 * variant.modulus_bits * (variant.channels + 16)


def plus_minus_inverse(variant: Variant, target: Target) -> Measured:
    p, operands = _to_invert(variant)
    base = plus_minus.choose_base(p, variant.word_bits, variant.channels)
    n, system = len(base.moduli), plus_minus.make_system(p, base)
    inputs, call = (
        list(map(base.residues, operands)),
        "rvmod_plus_minus_invert(workload_result, input",
    )
    text = _text(_INVERSION_HEADER, "rvmod_plus_minus_system", system, inputs, n, 4 * n, call)
    is_right = functools.partial(_is_inverse, base, operands[-1], p)
    return Measured([PLUS_MINUS], text, is_right, _inversion_work(variant))


def binary_inverse(variant: Variant, target: Target) -> Measured:
    p, operands = _to_invert(variant)
    numbers = variant.numbers(p)
    inputs, n = list(map(numbers.encode, operands)), numbers.size
    call = "rvmod_binary_invert(workload_result, input"
    text = _text(
        _INVERSION_HEADER, "rvmod_multiword_system", numbers.system(), inputs, n, 4 * n, call
    )
    is_right = functools.partial(_are_values, numbers, [pow(operands[-1], -1, p)])
    return Measured([BINARY], text, is_right, _inversion_work(variant))


def fermat_inverse(variant: Variant, target: Target) -> Measured:
    p, operands = _to_invert(variant)
    numbers = variant.numbers(p)
    inputs, call = list(map(numbers.encode, operands)), "field_invert_plain(workload_result, input"
    return _over_field(variant, numbers, ["fermat.c"], inputs, call, [pow(operands[-1], -1, p)])
