"""How far the model is from gem5, on cycles and on speedups."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib.figure
import pandas as pd

from rvmod.analysis.labels import CORE_NAMES
from rvmod.analysis.table import Cell, Table

BASE_MACHINE = "default"
_STYLES = [("#0072B2", "o"), ("#D55E00", "^"), ("#009E73", "s"), ("#CC79A7", "v"), ("#000000", "D")]


def with_errors(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """A speedup is a program's cycles on the default machine over its cycles on another."""
    frame = pd.DataFrame(rows)
    base = frame.loc[frame["machine"] == BASE_MACHINE, ["program", "core", "model", "gem5"]]
    frame = frame.merge(base, on=["program", "core"], suffixes=("", "_base"))
    frame["cycle_error"] = frame["model"] / frame["gem5"] - 1
    speedups = [frame[f"{engine}_base"] / frame[engine] for engine in ("model", "gem5")]
    frame["speedup_error"] = (speedups[0] / speedups[1] - 1).where(frame["machine"] != BASE_MACHINE)
    return frame.drop(columns=["model_base", "gem5_base"])


def error_table(frame: pd.DataFrame, source: str) -> Table:
    rows: list[list[Cell]] = []
    for _, part in frame.groupby(["set", "core"]):
        cycles, speedups = (100 * part[column].abs() for column in ("cycle_error", "speedup_error"))
        worst = part.iloc[int(cycles.argmax())]
        figures = map(float, (cycles.mean(), cycles.max(), speedups.mean(), speedups.max()))
        rows.append(
            [
                worst["set"],
                CORE_NAMES[worst["core"]],
                len(part),
                *figures,
                f"{worst['program']}, {worst['machine']}",
            ]
        )
    headings = [
        "programs",
        "core",
        "runs",
        "cycles, mean",
        "cycles, worst",
        "speedups, mean",
        "speedups, worst",
        "worst run",
    ]
    return Table("validation", "The model's error against gem5, in percent", source, headings, rows)


def draw_scatter(frame: pd.DataFrame, source: str, files: Sequence[Path]) -> None:
    canvas = matplotlib.figure.Figure(figsize=(10, 7), layout="constrained")
    grid = canvas.subplots(2, 2, sharex=True, sharey="row", height_ratios=(3, 2))
    for (cycles, errors), (core, name) in zip(grid.T, CORE_NAMES.items(), strict=True):
        for label, (colour, marker) in zip(frame["set"].unique(), itertools.cycle(_STYLES)):
            part = frame[(frame["core"] == core) & (frame["set"] == label)]
            style: dict[str, Any] = {
                "marker": marker,
                "edgecolors": colour,
                "facecolors": "none",
                "label": label,
            }
            cycles.scatter(part["gem5"], part["model"], **style)
            errors.scatter(part["gem5"], 100 * part["cycle_error"], **style)
        ends = [frame["gem5"].min(), frame["gem5"].max()]
        cycles.plot(ends, ends, color="black", linewidth=0.8)
        cycles.set(title=name, xscale="log", yscale="log", ylabel="model (cycles)")
        cycles.legend(title="programs", frameon=False)
        errors.axhline(0, color="black", linewidth=0.8)
        errors.set(xlabel="gem5 (cycles)", ylabel="error (%)")
    canvas.suptitle(f"The model against gem5. {source}", fontsize=11)
    for file in files:
        canvas.savefig(file, dpi=150)
