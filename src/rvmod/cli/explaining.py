"""`rvmod run --explain` and `--trace`."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from rvmod.analysis.table import Cell, Table, print_table
from rvmod.engines.base import Engine, Job, Run
from rvmod.engines.explanation import Explanation, summarise, write_konata
from rvmod.engines.model import Model
from rvmod.errors import InputError

MOST_FUNCTIONS = 15


def _tables(explanation: Explanation, cycles: int, source: str) -> list[Table]:
    functions = sorted(explanation.by_function.items(), key=lambda item: -sum(item[1][:-1]))
    totals = [sum(column) for column in zip(*explanation.by_function.values(), strict=True)]
    used = [place for place in range(len(explanation.causes)) if totals[place]]
    by_cause: list[list[Cell]] = [
        [explanation.causes[place], totals[place], 100 * totals[place] / cycles]
        for place in sorted(used, key=lambda place: -totals[place])
    ]
    by_function: list[list[Cell]] = [
        [name, sum(counts[:-1]), counts[-1], *(counts[place] for place in used)]
        for name, counts in functions[:MOST_FUNCTIONS]
    ]
    headings = [
        "function",
        "cycles",
        "instructions",
        *(explanation.causes[place] for place in used),
    ]
    units: list[list[Cell]] = [
        [unit, count, 100 * share] for unit, (count, share) in explanation.utilisation.items()
    ]
    rest = len(functions) - MOST_FUNCTIONS
    notes = [f"{rest} functions with fewer cycles are left out."] if rest > 0 else []
    return [
        Table(
            "causes", "Where the cycles went", source, ["cause", "cycles", "share (%)"], by_cause
        ),
        Table("functions", "By function", source, headings, by_function, notes),
        Table("units", "Unit utilisation", source, ["unit", "operations", "busy (%)"], units),
    ]


def run_explained(
    engine: Engine, job: Job, trace: Path | None, length: int
) -> tuple[Run, list[Table]]:
    if not isinstance(engine, Model):
        raise InputError(f"--explain and --trace need the model, not {engine.name}.")
    with tempfile.TemporaryDirectory(prefix="rvmod-") as name:
        ended, noted = engine.explain(job, Path(name), length if trace else 0)
        if trace:
            write_konata(Path(name) / "timeline", job, engine.described, trace)
    return ended, _tables(
        summarise(noted, job, ended.cycles), ended.cycles, f"Engine: model, {job.core}."
    )


def show(tables: Sequence[Table]) -> None:
    for table in tables:
        print_table(table, Console(stderr=True))
