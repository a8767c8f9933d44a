"""Runs a few points of a model sweep again on gem5."""

import json
from collections.abc import Sequence
from pathlib import Path

from rvmod.documents import Table
from rvmod.engines.base import Engine
from rvmod.errors import RunError
from rvmod.experiments.plan import Plan, Simulation
from rvmod.experiments.sweep import Progress, as_finished
from rvmod.results.files import AXES, CONFIRMATION, FIXED_COLUMNS, FORMAT_VERSION, write_whole


def _axes(row: Table) -> Table:
    return {name: value for name, value in row.items() if name in AXES or name not in FIXED_COLUMNS}


def spread_out(rows: Sequence[Table], count: int) -> list[int]:
    """Positions of rows that differ from one another in as many axes as can be."""
    values = [tuple(_axes(row).values()) for row in rows]
    by_cycles = sorted(range(len(rows)), key=lambda at: rows[at]["cycles"])
    distances = dict.fromkeys(by_cycles, len(values[0]) + 1) if rows else {}
    chosen: list[int] = []
    while distances and len(chosen) < count:
        # Ties go to the row nearest the next step along the range of cycle counts.
        aim = (len(chosen) + 0.5) * len(rows) / count
        ranked = (
            (distances[at], -abs(rank - aim), at)
            for rank, at in enumerate(by_cycles)
            if at in distances
        )
        chosen.append(max(ranked)[2])
        del distances[chosen[-1]]
        for at in distances:
            apart = sum(a != b for a, b in zip(values[at], values[chosen[-1]], strict=True))
            distances[at] = min(distances[at], apart)
    return sorted(chosen)


def confirm_on(
    gem5: Engine,
    plan: Plan,
    rows: Sequence[Table],
    count: int,
    out: Path,
    jobs: int,
    progress: Progress,
) -> list[float]:
    """Writes the points beside the results, and returns the size of the model's error on each."""
    distinct: dict[str, tuple[Simulation, Table]] = {}
    for (_, step), row in zip(plan.steps, rows, strict=True):
        if isinstance(step, Simulation) and row["status"] == "ok":
            distinct.setdefault(step.key, (step, row))
    candidates = list(distinct.values())
    chosen = [candidates[at] for at in spread_out([row for _, row in candidates], count)]
    if not chosen:
        return []
    gem5.prepare({"riscv"})
    cycles: dict[str, int | None] = {}
    for key, outcome in as_finished(gem5, [simulation for simulation, _ in chosen], jobs):
        if outcome.status != "ok":
            raise RunError(f"a point that the model ran failed on gem5: {outcome.reason}")
        cycles[key] = outcome.cycles
        progress(len(cycles), len(chosen))
    points = [
        {"axes": _axes(row), "model": row["cycles"], "gem5": cycles[simulation.key]}
        for simulation, row in chosen
    ]
    content = {"format_version": FORMAT_VERSION, "gem5_version": gem5.version, "points": points}
    write_whole(out / CONFIRMATION, json.dumps(content, indent=1) + "\n")
    return [abs(point["model"] / point["gem5"] - 1) for point in points]
