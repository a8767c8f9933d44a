"""Two sets of results, configuration by configuration."""

import statistics
from collections import defaultdict
from collections.abc import Iterator

from rvmod import documents
from rvmod.analysis.table import Cell, Table
from rvmod.errors import InputError
from rvmod.results.merging import with_axes
from rvmod.results.reading import Results

_GROUPS = ("isa", "core", "kernel", "word")
_MOST_SHOWN = 10
_SETTINGS = ("engine", "engine_version", "rvmod", "compilers", "compiler_flags", "machine")

Key = tuple[Cell, ...]


def _own_default(results: Results, other: Results, axis: str, core: str) -> object:
    """The value that every row had, of an axis that only the other study names."""
    for key, value in documents.flattened(results.provenance.get("machine", {})):
        if documents.axis_named(key) in (axis, f"{axis}_{core}"):
            return value
    if "axis_defaults" not in other.provenance:
        raise InputError(f"only one folder has the column {axis}, and it has no provenance.json.")
    return other.provenance["axis_defaults"][core][axis]


class Comparison:
    def __init__(self, first: Results, second: Results) -> None:
        self.sides = (first, second)
        named = dict.fromkeys([*first.identity, *second.identity])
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

    def _by_key(self, results: Results, other: Results) -> dict[Key, documents.Table]:
        missing = [axis for axis in self.axes if axis not in results.rows]
        defaults = {
            core: {axis: _own_default(results, other, axis, core) for axis in missing}
            for core in ("minor", "o3")
        }
        records = Results(with_axes(results.rows, defaults), {}).records()
        return {tuple(record[axis] for axis in self.axes): record for record in records}

    @property
    def engines(self) -> str:
        return "A: {}, B: {}".format(*(side.rows["engine"].iloc[0] for side in self.sides))

    def _differences(self) -> Iterator[str]:
        ours, theirs = (
            dict(documents.flattened({key: side.provenance.get(key) for key in _SETTINGS}))
            for side in self.sides
        )
        for key, value in ours.items():
            if None not in (value, theirs.get(key)) and value != theirs[key]:
                yield f"{key} is {value} in A and {theirs[key]} in B."
        hashes, others = (side.provenance.get("programs", {}) for side in self.sides)
        if changed := sum(others.get(label, sha) != sha for label, sha in hashes.items()):
            yield f"{changed:,} programs differ between A and B."

    def _summary(self) -> Table:
        groups: dict[Key, list[float]] = defaultdict(list)
        for key, ratio in self.ratios.items():
            groups[tuple(self.first[key][axis] for axis in _GROUPS)].append(ratio)
        groups[("all", "", "", "")] = list(self.ratios.values())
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
        headings = [*_GROUPS, "pairs", "geometric mean (%)", "least (%)", "most (%)"]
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
