"""A PMNS as the C kernels take it: the words of its tables, and its source."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

from rvmod.params import c_source
from rvmod.params.c_source import to_words
from rvmod.params.pmns import IMPORT_BITS, Pmns, Polynomial, Shape

_IFMA_BIAS = 1 << 51


@dataclass(frozen=True)
class Arrays:
    """The arrays of `rvmod_pmns_parameters`, in its order."""

    p: Sequence[int]
    gamma: Sequence[int]
    tables: Sequence[int]
    radix: Sequence[int]
    phi_squared: Sequence[int]


def _packed(shape: Shape, coefficients: Iterable[int]) -> list[int]:
    return [word for each in coefficients for word in to_words(each, shape.coefficient_words)]


def encode(shape: Shape, polynomial: Polynomial) -> list[int]:
    words = _packed(shape, polynomial)
    return words + [0] * (shape.value_words - len(words))


def decode(shape: Shape, words: Sequence[int]) -> Polynomial:
    size = shape.coefficient_words
    half = 1 << 64 * size - 1
    unsigned = (c_source.from_words(words[i * size : (i + 1) * size]) for i in range(shape.n))
    return tuple((each ^ half) - half for each in unsigned)


def _split(diagonals: Sequence[int], levels: int) -> list[int]:
    """As kernels/include/rvmod/pmns/toeplitz.h splits a matrix."""
    if levels == 0:
        return list(diagonals)
    half = (len(diagonals) + 1) // 4
    upper, middle, lower = (diagonals[at * half : (at + 2) * half - 1] for at in range(3))
    parts = (middle, *(list(map(int.__sub__, side, middle)) for side in (upper, lower)))
    return [word for part in parts for word in _split(part, levels - 1)]


def _scalar_table(shape: Shape, rows: Sequence[Sequence[int]]) -> list[int]:
    if shape.levels:
        return _packed(shape, _split([*(row[0] for row in rows[:0:-1]), *rows[0]], shape.levels))
    return _packed(shape, (value for column in zip(*rows, strict=True) for value in column))


def _tables(system: Pmns) -> list[int]:
    shape = system.shape
    shift = 64 * shape.coefficient_words - shape.phi_bits
    inverse = [[value << shift for value in row] for row in system.inverse]
    words = _scalar_table(shape, inverse) + _scalar_table(shape, system.basis)
    if shape.phi_bits == 52:
        words += [0] * (-len(words) % 8)
        biased = ([value + _IFMA_BIAS for value in row] for row in system.basis)
        words += [word for row in (*system.inverse, *biased) for word in encode(shape, tuple(row))]
    return words


def arrays(system: Pmns) -> Arrays:
    shape, words = system.shape, -(-system.p.bit_length() // 64)
    return Arrays(
        to_words(system.p, words),
        to_words(system.gamma, words),
        _tables(system),
        encode(shape, system.represent(1 << IMPORT_BITS + shape.phi_bits)),
        encode(shape, system.represent(1 << 2 * shape.phi_bits)),
    )


def kernel_source(shape: Shape, name: str) -> str:
    """Defines the rvmod_pmns_kernel of that name."""
    macros = {
        "N": shape.n,
        "ALPHA": f"({shape.alpha})",
        "LAMBDA": f"({shape.lam})",
        "PHI_BITS": shape.phi_bits,
        "LEVELS": shape.levels,
        "KERNEL": name,
    }
    defines = "".join(f"#define PMNS_{macro} {value}\n" for macro, value in macros.items())
    return f"{defines}#include <rvmod/pmns/kernel.h>\n"


def source(system: Pmns, name: str) -> str:
    """Defines `const struct rvmod_pmns_parameters NAME`, with code for its shape."""
    data, names = arrays(system), [field.name for field in fields(Arrays)]
    return (
        f"/* From rvmod params: a PMNS for a {system.p.bit_length()}-bit prime, with "
        f"{system.additions} additions.\n * {system.shape}. */\n"
        + kernel_source(system.shape, f"{name}_kernel")
        + "".join(
            c_source.array(f"static const uint64_t {name}_{each}", getattr(data, each))
            for each in names
        )
        + f"const struct rvmod_pmns_parameters {name} = {{&{name}_kernel, {len(data.p)}, "
        + f"{', '.join(f'{name}_{each}' for each in names)}}};\n"
    )
