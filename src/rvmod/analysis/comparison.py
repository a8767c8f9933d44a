"""Two sets of results, configuration by configuration."""

import statistics
from collections import defaultdict
from collections.abc import Iterator

from rvmod import documents
from rvmod.analysis.labels import CORE_NAMES, applies, counted
from rvmod.analysis.table import Cell, Table
from rvmod.errors import InputError
from rvmod.results.identity import differences, unverifiable
from rvmod.results.rows import Results, as_records, with_axes, with_columns

_GROUPS = ("isa", "core", "kernel", "word", "program", "variant", "region")
_MOST_SHOWN = 10

Key = tuple[Cell, ...]


def _own_defaults(results: Results, other: Results, core: str) -> documents.Document:
    """The value that every row had, of the axes that only the other study names."""
    defaults = dict(other.provenance.get("axis_defaults", {}).get(core, {}))
    for key, value in documents.flattened(results.provenance.get("machine", {})):
        defaults[documents.axis_named(key).removesuffix(f"_{core}")] = value
    return {axis: defaults[axis] for axis in other.axes if axis in defaults}


class SideBySide:
    def __init__(self, first: Results, second: Results) -> None:
        self.sides = (first, second)
        named = dict.fromkeys([*first.axes, *second.axes])
        has_sizes = all("modulus_bits" in side.rows for side in self.sides)
        self.axes = [axis for axis in named if has_sizes or axis != "modulus_bits"]
        self.first, self.second = self._by_key(first, second), self._by_key(second, first)
        self.shared = [key for key in self.first if key in self.second]
        self.ratios = {
            key: self.second[key]["cycles"] / self.first[key]["cycles"]
            for key in self.shared
            if all(
                side[key]["status"] == "ok" and side[key]["cycles"]
                for side in (self.first, self.second)
            )
        }
        if not self.ratios:
            raise InputError("no configuration has cycles in both folders.")

    def _by_key(self, results: Results, other: Results) -> dict[Key, documents.Document]:
        rows = with_axes(results.rows, {c: _own_defaults(results, other, c) for c in CORE_NAMES})
        for axis in self.axes:
            if axis not in rows and not other.provenance:
                raise InputError(
                    f"only one folder has the column {axis}, and it has no provenance.json."
                )
        records = as_records(with_columns(rows, self.axes, other.provenance))
        return {tuple(record[axis] for axis in self.axes): record for record in records}

    @property
    def engines(self) -> str:
        return "A: {}, B: {}".format(*(side.rows["engine"].iloc[0] for side in self.sides))

    def _differences(self) -> Iterator[str]:
        known = [side.provenance for side in self.sides]
        if not all(known):
            yield "Without a provenance.json in both folders, it is unknown what else differs."
            return
        found = differences(*known)
        causes = [each.between("A", "B") for each in found if each.fact[0] != "programs"]
        yield from causes[:_MOST_SHOWN]
        if len(causes) > _MOST_SHOWN:
            yield f"There are {len(causes) - _MOST_SHOWN:,} more such differences."
        if changed := len(found) - len(causes):
            yield f"The code of {counted(changed, 'program')} differs between A and B."
        for name in unverifiable(*known):
            yield f"One folder does not record what {name} held, so it may differ too."

    def _summary(self) -> Table:
        groups: dict[Key, list[float]] = defaultdict(list)
        names = [
            axis
            for axis in _GROUPS
            if any(applies(self.first[key].get(axis)) for key in self.ratios)
        ]
        for key, ratio in self.ratios.items():
            groups[tuple(self.first[key][axis] for axis in names)].append(ratio)
        groups[("all", *[""] * (len(names) - 1))] = list(self.ratios.values())
        rows: list[list[Cell]] = [
            [*group, len(ratios)]
            + [100 * (each(ratios) - 1) for each in (statistics.geometric_mean, min, max)]
            for group, ratios in groups.items()
        ]
        changed = sum(
            self.first[key]["status"] != self.second[key]["status"] for key in self.shared
        )
        tally = (
            f"{sum(ratio != 1 for ratio in self.ratios.values()):,} of {len(self.ratios):,} pairs "
            f"differ in cycles, and {changed:,} configurations in status. "
            f"{len(self.first) - len(self.shared):,} are only in A, "
            f"and {len(self.second) - len(self.shared):,} only in B."
        )
        headings = [*names, "pairs", "geometric mean (%)", "least (%)", "most (%)"]
        title, notes = "Change in cycles from A to B", [tally, *self._differences()]
        return Table("comparison", title, f"Engines: {self.engines}.", headings, rows, notes)

    def _pairs(self, title: str, keys: list[Key], axes: list[str]) -> Table:
        rows: list[list[Cell]] = [
            [
                *(self.first[key][axis] for axis in axes),
                *(side[key]["cycles"] for side in (self.first, self.second)),
                100 * (self.ratios[key] - 1),
            ]
            for key in keys
        ]
        headings = [*axes, "A", "B", "change (%)"]
        return Table("pairs", title, f"Engines: {self.engines}.", headings, rows)

    def every_pair(self) -> Table:
        return self._pairs("Every pair", list(self.ratios), self.axes)

    def tables(self) -> list[Table]:
        differing = [key for key, ratio in self.ratios.items() if ratio != 1]
        largest = sorted(differing, key=lambda key: -abs(self.ratios[key] - 1))[:_MOST_SHOWN]
        varied = [
            axis for at, axis in enumerate(self.axes) if len({key[at] for key in self.ratios}) > 1
        ]
        details = [self._pairs("The largest changes", largest, varied)] if largest else []
        return [self._summary(), *details]
