"""Sets rows against their baselines. Every speedup in a report is made here."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rvmod.results.rows import Results

Row = Mapping[str, Any]

MODULUS = "modulus_bits"


@dataclass(frozen=True, slots=True)
class Speedup:
    row: Row
    baseline: Row

    @property
    def value(self) -> float:
        """Above 1, the row is faster than its baseline."""
        return float(self.baseline["cycles"] / self.row["cycles"])


def is_measured(row: Row) -> bool:
    return row["status"] == "ok" and bool(row["cycles"])


def measured(results: Results) -> list[Row]:
    return [row for row in results.records() if is_measured(row)]


def matching(rows: Iterable[Row], values: Mapping[str, object]) -> list[Row]:
    return [row for row in rows if all(row.get(axis) == value for axis, value in values.items())]


def speedups(
    rows: Iterable[Row], baselines: Iterable[Row], same: Sequence[str], ignored: Sequence[str] = ()
) -> list[Speedup]:
    """Pairs each row with the fastest baseline that has its values of the axes in `same`.

    Both must be ok, and on moduli of one size. A row with no such baseline is left out, unless one
    differs from it only in `ignored`, the axes that are known not to affect a baseline.
    """
    exact = [*same, MODULUS]
    loose = [axis for axis in same if axis not in ignored] + [MODULUS]
    slowest_first = sorted(filter(is_measured, baselines), key=lambda row: -row["cycles"])
    by_exact, by_loose = (
        {tuple(map(row.get, axes)): row for row in slowest_first} for axes in (exact, loose)
    )

    def baseline_of(row: Row) -> Row | None:
        found = by_exact.get(tuple(map(row.get, exact)))
        return found or by_loose.get(tuple(map(row.get, loose)))

    pairs = ((row, baseline_of(row)) for row in rows if is_measured(row))
    return [Speedup(row, baseline) for row, baseline in pairs if baseline]
