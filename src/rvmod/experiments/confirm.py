"""Runs a few points of a model sweep again on gem5."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from rvmod.documents import Table
from rvmod.engines.base import Engine
from rvmod.errors import RunError
from rvmod.experiments.plan import Plan
from rvmod.experiments.running import Progress, as_finished
from rvmod.experiments.study import Study
from rvmod.experiments.sweep import axes_of
from rvmod.results.files import CONFIRMATION, FORMAT_VERSION, write_whole
from rvmod.results.store import Outcome


def _axes(row: Table) -> Table:
    return {name: value for name, value in row.items() if name != "cycles"}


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
    study: Study,
    plan: Plan,
    outcomes: Mapping[str, Outcome],
    count: int,
    out: Path,
    jobs: int,
    progress: Progress,
) -> list[float]:
    """Writes the points beside the results, and returns the size of the model's error on each."""
    distinct: dict[str, Table] = {}
    for configuration, key in plan.steps:
        if isinstance(key, str) and key not in distinct and outcomes[key].status == "ok":
            distinct[key] = axes_of(study, configuration) | {"cycles": outcomes[key].cycles}
    keys = list(distinct)
    chosen = {
        keys[at]: plan.simulations[keys[at]] for at in spread_out([*distinct.values()], count)
    }
    if not chosen:
        return []
    gem5.prepare({"riscv"})
    cycles: dict[str, int | None] = {}
    for key, outcome in as_finished(gem5, chosen, jobs):
        if outcome.status != "ok":
            raise RunError(f"a point that the model ran failed on gem5: {outcome.reason}")
        cycles[key] = outcome.cycles
        progress(len(cycles), len(chosen))
    points = [
        {"axes": _axes(distinct[key]), "model": distinct[key]["cycles"], "gem5": cycles[key]}
        for key in chosen
    ]
    content = {"format_version": FORMAT_VERSION, "gem5_version": gem5.version, "points": points}
    write_whole(out / CONFIRMATION, json.dumps(content, indent=1) + "\n")
    return [abs(point["model"] / point["gem5"] - 1) for point in points]
