"""The contest's entries: each design with its area, and its speedup over the best stock code."""

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rvmod.analysis.captions import caption, defaults_of
from rvmod.analysis.labels import CORE_NAMES, applies
from rvmod.analysis.series import AREA, HARDWARE
from rvmod.analysis.speedups import MODULUS, Row, Speedup, measured, speedups
from rvmod.results.merging import read_recorded
from rvmod.results.rows import Results

PRODUCT, SQUARE, POWER = "product", "square", "power"
EXPONENT = "exponent_bits"
ASSUMED = "assumed"

_KERNELS = {
    "multiword-mul": ("Montgomery", PRODUCT),
    "multiword-sqr": ("Montgomery", SQUARE),
    "multiword-pow": ("Montgomery", POWER),
    "multiword-mul-vector": ("Montgomery", PRODUCT),
    "rns-mul-tuned": ("RNS", PRODUCT),
    "rns-sqr": ("RNS", SQUARE),
    "rns-pow": ("RNS", POWER),
    "rns-mul-vector": ("RNS", PRODUCT),
}
_VECTOR_KERNELS = ("multiword-mul-vector", "rns-mul-vector")
_HEADLINE_BITS = (2048, 4096)


class Means(NamedTuple):
    """What a design computes with."""

    name: str
    count_axis: str  # says how many of its unit there are
    has_circuits: bool = False  # among which `hardware` chooses


STOCK, RVV = Means("stock", "mul_count"), Means("RVV", "vmul_count")
MULTIPLY_ADD, MULMOD = Means("multiply-add", "mul_count"), Means("mulmod", "mulmod_count", True)
_BY_WORD = {
    "multiply-add": MULTIPLY_ADD,
    "instruction": MULMOD,
    "fused": Means("fused", "maccmod_count", True),
    "vector-instruction": Means("Xvmodarith", "vmulmod_count", True),
}
_SET_BY_CIRCUITS = re.compile(r"v?(addmod|mulmod|maccmod)_(delay|interval)")


@dataclass(frozen=True, order=True)
class Design:
    area: float  # added, in multipliers
    system: str
    means: Means
    units: int
    circuit: str
    is_vector: bool

    @property
    def units_name(self) -> str:
        means = "multiplier" if self.means == STOCK and self.units > 1 else self.means.name
        return means + f" ×{self.units}" * (self.units > 1)

    @property
    def name(self) -> str:
        return ", ".join(filter(None, (self.system, self.units_name, self.circuit)))


class Event(NamedTuple):
    operation: str
    bits: int
    core: str
    exponent: int | None = None  # of a power, in bits


def _means(row: Row) -> Means:
    means = _BY_WORD.get(row["word"], STOCK)
    if row["kernel"] in _VECTOR_KERNELS:
        return means if row["word"] == "vector-instruction" else RVV
    is_montgomery = _KERNELS[row["kernel"]][0] == "Montgomery"
    return STOCK if is_montgomery and means != MULTIPLY_ADD else means


def _design(row: Row) -> Design:
    means = _means(row)
    return Design(
        row[AREA],
        _KERNELS[row["kernel"]][0],
        means,
        row.get(means.count_axis) or 1,
        row[HARDWARE] if means.has_circuits else "",
        row["kernel"] in _VECTOR_KERNELS,
    )


def _built_for_all(designs: Sequence[Design]) -> dict[Design, Design]:
    """One program may leave a unit of a circuit idle that another uses. Both pay for it."""
    largest = {each.name: each.area for each in sorted(designs)}
    return {
        each: replace(each, area=largest[each.name]) if each.circuit else each for each in designs
    }


def _is_entered(results: Results, row: Row) -> bool:
    """Shipped code, on a machine that differs from the study's only by the design's own units."""
    if row["kernel"] not in _KERNELS or row.get(AREA) is None or row["isa"] != "riscv":
        return False
    if row["word"] not in (*_BY_WORD, "pseudo-mersenne", "none") or applies(row.get("cflags")):
        return False
    means = _means(row)
    own = {means.count_axis, HARDWARE, EXPONENT}
    if means == MULTIPLY_ADD:
        own |= {"mul_delay", "mul_interval"}
    return row["extension"] in ("kawamura", "none") and all(
        row.get(axis) == usual or not applies(row.get(axis))
        for axis, usual in defaults_of(results, row["core"]).items()
        if axis not in own and not (row[HARDWARE] != ASSUMED and _SET_BY_CIRCUITS.fullmatch(axis))
    )


def _event(row: Row) -> Event:
    operation = _KERNELS[row["kernel"]][1]
    exponent = row.get(EXPONENT) if applies(row.get(EXPONENT)) else row[MODULUS]
    return Event(operation, row[MODULUS], row["core"], exponent if operation == POWER else None)


class Contest:
    def __init__(self, results: Results) -> None:
        rows = [row for row in measured(results) if _is_entered(results, row)]
        shown = [HARDWARE, EXPONENT, *(_means(row).count_axis for row in rows)]
        shown += filter(_SET_BY_CIRCUITS.fullmatch, results.axes)
        self.source = caption(results, rows, shown)
        self.scores: dict[Event, dict[Design, Speedup]] = {}
        built = _built_for_all(list(map(_design, rows)))
        for event in dict.fromkeys(map(_event, rows)):
            own = [row for row in rows if _event(row) == event]
            stock = [row for row in own if row[AREA] == 0]
            # Stock RNS alone would be a straw man.
            if any(_design(row).system == "Montgomery" for row in stock):
                found = speedups(own, stock, same=())
                self.scores[event] = {built[_design(each.row)]: each for each in found}

    def invite(self, other: "Contest") -> None:
        """Adds the other's vector designs, each with the speedup that it had there."""
        guests = [each for each in other.designs() if each.is_vector]
        if any(each.is_vector for each in self.designs()):
            return
        for event, own in self.scores.items():
            own |= {d: score for d, score in other.scores.get(event, {}).items() if d in guests}
        if any(each.is_vector for each in self.designs()):
            self.source += " The vector designs are from rvmod's recorded gem5 results."

    def designs(self, events: Iterable[Event] | None = None) -> list[Design]:
        """From the smallest up."""
        chosen = self.scores if events is None else events
        return sorted({design for event in chosen for design in self.scores.get(event, {})})

    def events(self, operation: str, sizes: Sequence[int] | None = None) -> list[Event]:
        found = (each for each in self.scores if each.operation == operation)
        return sorted(
            (each for each in found if sizes is None or each.bits in sizes),
            key=lambda each: (each.exponent or 0, each.bits, [*CORE_NAMES].index(each.core)),
        )

    def speedup(self, design: Design, event: Event) -> float | None:
        score = self.scores.get(event, {}).get(design)
        return score.value if score else None

    @property
    def headline_sizes(self) -> list[int]:
        """The usual sizes of RSA, or else the two largest that ran."""
        ran = sorted({each.bits for each in self.events(PRODUCT) if len(self.scores[each]) > 1})
        return [bits for bits in ran if bits in _HEADLINE_BITS] or ran[-2:]

    def best(self, event: Event) -> list[Design]:
        """Those that are faster than every other design that is no larger."""
        scores, front = self.scores[event], list[Design]()
        for design in sorted(scores, key=lambda each: (each.area, -scores[each].value)):
            if not front or scores[design].value > scores[front[-1]].value:
                front.append(design)
        return front


@functools.cache
def recorded_contest() -> Contest:
    return Contest(read_recorded(("contest", "vector")))
