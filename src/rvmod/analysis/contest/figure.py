"""Speedup against added area, with the best designs marked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import matplotlib.figure
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from rvmod.analysis.contest.entries import PRODUCT, Contest, Design
from rvmod.analysis.figures import COLOURS, MARKERS, new_canvas, plain
from rvmod.analysis.labels import CORE_NAMES
from rvmod.analysis.table import Cell, Table

_BEST = "best for its area"
_AREA_TICKS = (0, 0.25, 1, 2, 4, 8, 16, 32, 64)


class Point(NamedTuple):
    bits: int
    core: str
    design: Design
    speedup: float
    is_best: bool


def _root(values: np.ndarray) -> np.ndarray:
    return np.asarray(np.sign(values) * np.sqrt(np.abs(values)))


def _square(values: np.ndarray) -> np.ndarray:
    return np.asarray(values * np.abs(values))


@dataclass(frozen=True)
class Front:
    """A panel for each size and core. Colour tells the instructions, and shape tells the rest."""

    source: str
    points: Sequence[Point]
    name: str = "contest"
    title: str = "One modular product: speedup over the best stock code, against added area"

    def data(self) -> Table:
        rows: list[list[Cell]] = [
            [bits, core, design.name, design.area, speedup, "best" * is_best]
            for bits, core, design, speedup, is_best in self.points
        ]
        headings = ["bits", "core", "design", "area", "speedup", "for its area"]
        return Table(self.name, self.title, self.source, headings, rows)

    def _panel(self, axes: Axes, points: Sequence[Point]) -> dict[str, Artist]:
        designs = sorted({each.design for each in self.points})
        families = list(dict.fromkeys(each.means for each in designs))
        best, widest = [each for each in points if each.is_best], designs[-1].area
        areas, speedups = [each.design.area for each in best], [each.speedup for each in best]
        axes.step([*areas, 2 * widest], [*speedups, speedups[-1]], "#999999", where="post", lw=1)
        handles: dict[str, Artist] = {}
        for point in sorted(points, key=lambda each: families.index(each.design.means)):
            design = point.design
            kin = [each for each in designs if each.means == design.means]
            (handles[design.name],) = axes.plot(
                design.area,
                point.speedup,
                MARKERS[kin.index(design) % len(MARKERS)],
                color=COLOURS[(families.index(design.means) - 1) % len(COLOURS)],
                markersize=5,
            )
        (handles[_BEST],) = axes.plot(areas, speedups, "o", ms=11, mfc="none", mec="#505050")
        axes.axhline(1, color="black", linewidth=0.8)
        axes.set_xscale("function", functions=(_root, _square))
        axes.set_xticks(_AREA_TICKS, [f"{each:g}" for each in _AREA_TICKS])
        axes.set_xlim(-0.002 * widest, 1.1 * widest)
        axes.set_title(f"{points[0].bits:,} bits, {points[0].core}", fontsize=10)
        plain(axes)
        return handles

    def draw(self) -> matplotlib.figure.Figure:
        sizes = list(dict.fromkeys(each.bits for each in self.points))
        cores = list(dict.fromkeys(each.core for each in self.points))
        legend_height = 0.2 * -(-(len({each.design for each in self.points}) + 1) // 3) + 0.1
        canvas = new_canvas(self.title, self.source, 0.9 + 2.6 * len(sizes) + legend_height)
        heights = canvas.add_gridspec(2, 1, height_ratios=(2.6 * len(sizes), legend_height))
        above, below = (canvas.add_subfigure(heights[at]) for at in range(2))
        panels = above.subplots(len(sizes), len(cores), sharey="row", squeeze=False)
        handles: dict[str, Artist] = {}
        for bits, row in zip(sizes, panels, strict=True):
            for core, axes in zip(cores, row, strict=True):
                if own := [each for each in self.points if (each.bits, each.core) == (bits, core)]:
                    handles |= self._panel(axes, own)
            row[0].set_ylabel("speedup", fontsize=9)
            row[0].set_ylim(0, 1.1 * max(p.speedup for p in self.points if p.bits == bits))
        for axes in panels[-1]:
            axes.set_xlabel("added area, in multipliers (square-root scale)", fontsize=9)
        handles[_BEST] = handles.pop(_BEST)
        below.legend(handles.values(), handles, loc="center", ncols=3, fontsize=8, frameon=False)
        return canvas


def front(contest: Contest) -> Front:
    points = [
        Point(event.bits, CORE_NAMES[event.core], each, score.value, each in contest.best(event))
        for event in contest.events(PRODUCT, contest.headline_sizes)
        for each, score in sorted(contest.scores[event].items())
    ]
    return Front(contest.source, points)
