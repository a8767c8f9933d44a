"""The table of every row's cycles."""

from collections.abc import Mapping

from rvmod.analysis.captions import caption, defaults_of
from rvmod.analysis.labels import applies, settings
from rvmod.analysis.speedups import matching, measured, speedups
from rvmod.analysis.table import Cell, Table
from rvmod.results.rows import Results


def every_configuration(
    results: Results, references: Mapping[str, Mapping[str, object]]
) -> Table | None:
    """With a column of speedups for each reference: a name, and the values that select its rows."""
    rows = measured(results)
    if not rows:
        return None
    varied = [axis for axis in results.axes if len({row[axis] for row in rows}) > 1] or ["core"]
    columns = []
    for values in references.values():
        same = [axis for axis in results.axes if axis not in values]
        found = speedups(rows, matching(rows, values), same)
        columns.append({id(each.row): each.value for each in found})
    lines: list[list[Cell]] = [
        [*(row[axis] for axis in varied), row["cycles"], *(each.get(id(row)) for each in columns)]
        for row in rows
    ]
    headings = [*varied, "cycles", *(f"speedup over {name}" for name in references)]
    defaults = defaults_of(results, rows[0]["core"])  # the caption names what differs from them
    fixed = {
        axis: rows[0][axis]
        for axis in results.axes
        if axis not in varied and axis not in defaults and applies(rows[0][axis])
    }
    notes = [f"In every row: {settings(fixed)}."] if fixed else []
    source = caption(results, rows, fixed)
    return Table("configurations", "Every configuration", source, headings, lines, notes)
