"""What a table or a figure says of where its numbers come from."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from rvmod.analysis.labels import CORE_NAMES, applies
from rvmod.analysis.speedups import Row
from rvmod.results.rows import Results

_NOT_OF_THE_MACHINE = ("program", "variant", "region")


def engine_of(results: Results) -> str:
    return str(results.rows["engine"].iloc[0])


def defaults_of(results: Results, core: str) -> Row:
    """The value that each axis has where a study does not name it, as far as that is known."""
    defaults: Row = results.provenance.get("axis_defaults", {}).get(core, {})
    return defaults


def _engine(results: Results) -> str:
    engine, provenance = engine_of(results), results.provenance
    label = "model (an estimate of gem5's timing)" if engine == "model" else engine
    if engine == "gem5" and provenance:
        label += f" {provenance['engine_version']}"
    return f"{label} (rvmod's recorded results)" if provenance.get("recorded") else label


def _changes(results: Results, core: str, rows: Collection[Row]) -> Row:
    """The values that all of one core's rows have, and that the shipped machine does not."""
    defaults = defaults_of(results, core)
    changes = dict(results.provenance.get("machine_changes", {}).get(core, {}))
    for axis in results.axes:
        if axis not in defaults and axis not in results.extra_axes:
            continue
        values = {row[axis] for row in rows if applies(row[axis]) or axis == "cflags"}
        if len(values) > 1:
            changes.pop(axis, None)
        elif values and values != {defaults.get(axis)} and axis not in _NOT_OF_THE_MACHINE:
            changes[axis] = values.pop()
    return {axis: value for axis, value in changes.items() if applies(value)}


def machine_of(results: Results, rows: Iterable[Row], shown: Collection[str] = ()) -> str:
    by_core: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_core[row["core"]].append(row)
    cores: dict[str, list[str]] = defaultdict(list)
    for core, own in by_core.items():
        for axis, value in _changes(results, core, own).items():
            if axis not in shown:
                cores[f"{axis} {value}"].append(CORE_NAMES[core])
    changes = [
        change if len(names) == len(by_core) else f"{change} on {names[0]}"
        for change, names in cores.items()
    ]
    return ", ".join([results.provenance.get("machine_name", "unknown"), *changes])


def caption(results: Results, rows: Iterable[Row], shown: Collection[str] = ()) -> str:
    """Of a table or figure that is made from these rows, and itself names the axes in `shown`."""
    return f"Engine: {_engine(results)}. Machine: {machine_of(results, rows, shown)}."
