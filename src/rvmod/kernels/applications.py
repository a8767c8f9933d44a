"""Whole operations to measure: a power, inversions, and a multiple of a point of P-256."""

import functools
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rvmod import paths
from rvmod.kernels.catalog import Variant
from rvmod.kernels.workloads import MultiwordWorkload, Workload, make_workload, seeded_inputs
from rvmod.params import c_source, p256, plus_minus
from rvmod.params.c_source import to_words
from rvmod.params.primes import NIST, seeded_prime
from rvmod.params.rns import Base

SOURCES = paths.KERNELS / "applications"
PLUS_MINUS = paths.KERNELS / "rns" / "plus_minus.c"
BINARY = paths.KERNELS / "multiword" / "binary_inverse.c"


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


def make_field(numbers: Workload) -> Field:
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


@dataclass(frozen=True)
class Application:
    sources: Sequence[Path]
    text: str  # the definitions that kernels/programs/workload.h declares
    is_right: Callable[[Sequence[int]], bool]
    work: int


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


def _are_values(numbers: Workload, wanted: Sequence[int], words: Sequence[int]) -> bool:
    size = len(words) // len(wanted)
    values = [numbers.decode(words[at * size : (at + 1) * size]) for at in range(len(wanted))]
    return all(
        value is not None and value < numbers.bound and (value - each) % numbers.p == 0
        for value, each in zip(values, wanted, strict=True)
    )


def _over_field(
    variant: Variant,
    numbers: Workload,
    files: Sequence[str],
    inputs: Sequence[Sequence[int]],
    call: str,
    wanted: Sequence[int],
) -> Application:
    field = make_field(numbers)
    macro = "" if isinstance(numbers, MultiwordWorkload) else "#define RVMOD_WORDS\n"
    text = _text(
        '"field.h"', "field", field, inputs, len(wanted) * field.words, field.scratch_words, call
    )
    return Application(
        [variant.source, *(SOURCES / name for name in files)],
        macro + text,
        functools.partial(_are_values, numbers, wanted),
        len(inputs) * field.bits * len(files) * (numbers.size + 16) ** 2,
    )


def _power(variant: Variant) -> Application:
    p, x, exponent = seeded_inputs(variant.modulus_bits)
    numbers = make_workload(variant, p)
    base = numbers.encode(x * numbers.radix % p)
    inputs = [base + to_words(exponent, p.bit_length() // 64 + 1)]
    call = f"field_power(workload_result, input, input + {len(base)}"
    return _over_field(
        variant, numbers, ["power.c"], inputs, call, [pow(x, exponent, p) * numbers.radix]
    )


def p256_multiple(variant: Variant, scalar: int) -> Application:
    numbers = make_workload(variant, p256.P)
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


def _inversion(variant: Variant) -> Application:
    """The warming round has another input, or the predictor would learn the measured one's path."""
    bits = variant.modulus_bits
    p = NIST.get(bits) or seeded_prime(bits)
    operands = [random.Random(seed).randrange(1, p) for seed in (1, 2)]
    header, work = "<rvmod/inversion.h>", 2 * bits * (variant.channels + 16)
    if variant.kernel == "rns-inv-plus-minus":
        base = plus_minus.choose_base(p, variant.word_bits, variant.channels)
        n, system = len(base.moduli), plus_minus.make_system(p, base)
        call = "rvmod_plus_minus_invert(workload_result, input"
        text = _text(
            header,
            "rvmod_plus_minus_system",
            system,
            list(map(base.residues, operands)),
            n,
            4 * n,
            call,
        )
        return Application(
            [PLUS_MINUS], text, functools.partial(_is_inverse, base, operands[-1], p), work
        )
    numbers, wanted = make_workload(variant, p), [pow(operands[-1], -1, p)]
    inputs = list(map(numbers.encode, operands))
    if variant.kernel == "multiword-inv-binary":
        n, call = numbers.size, "rvmod_binary_invert(workload_result, input"
        text = _text(header, "rvmod_multiword_system", numbers.system(), inputs, n, 4 * n, call)
        return Application([BINARY], text, functools.partial(_are_values, numbers, wanted), work)
    return _over_field(
        variant, numbers, ["fermat.c"], inputs, "field_invert_plain(workload_result, input", wanted
    )


def make_application(variant: Variant) -> Application:
    if variant.operation == "pow":
        return _power(variant)
    if variant.operation == "p256":
        return p256_multiple(variant, random.Random(256).randrange(p256.ORDER // 2, p256.ORDER))
    return _inversion(variant)
