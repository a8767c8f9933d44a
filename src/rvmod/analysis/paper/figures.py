"""The paper's Figures 3 to 6 from our results, and one of the tuned kernels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import matplotlib.figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from rvmod.analysis.figures import COLOURS, MARKERS
from rvmod.analysis.labels import CORE_NAMES
from rvmod.analysis.paper.selection import (
    LONG,
    NAMES,
    SHORT,
    TUNED_INSTRUCTION,
    Kernel,
    Selection,
    UnitDelays,
    textbook,
)
from rvmod.analysis.paper.worth_tables import BASELINES
from rvmod.analysis.table import Cell, Table

WORDS = ("modulo", "pseudo-mersenne", "instruction")
EXTENSIONS = ("szabo-tanaka", "kawamura")

_DASHES = ("-", "--", ":")


@dataclass(frozen=True)
class Line:
    label: str
    points: dict[int, float]
    colour: int
    dash: int


@dataclass(frozen=True)
class ByChannels:
    name: str
    title: str
    source: str
    quantity: str
    lines: Sequence[Line]

    def data(self) -> Table:
        rows: list[list[Cell]] = [
            [line.label, *point] for line in self.lines for point in line.points.items()
        ]
        return Table(
            self.name, self.title, self.source, ["series", "channels", self.quantity], rows
        )

    def draw(self) -> matplotlib.figure.Figure:
        canvas = matplotlib.figure.Figure(figsize=(8, 5.2), layout="constrained")
        axes = canvas.subplots()
        for line in self.lines:
            axes.plot(
                list(line.points),
                list(line.points.values()),
                label=line.label,
                color=COLOURS[line.colour],
                marker=MARKERS[line.colour],
                linestyle=_DASHES[line.dash],
                markerfacecolor=COLOURS[line.colour] if line.dash == 0 else "white",
            )
        sizes = sorted({size for line in self.lines for size in line.points})
        if len(sizes) <= 12:
            axes.set_xticks(sizes)
        else:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set_xlabel("channels")
        if self.quantity == "cycles":
            axes.set_ylabel("clock cycles")
            axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
            axes.set_ylim(bottom=0)
        else:
            axes.set_ylabel("speedup (ratio of cycles)")
            axes.axhline(1, color="black", linewidth=0.8)
        axes.grid(color="#dddddd")
        axes.spines[["top", "right"]].set_visible(False)
        canvas.suptitle(self.title, fontsize=11)
        axes.set_title(self.source, fontsize=8, color="#505050", parse_math=False)
        canvas.legend(
            loc="outside lower center", ncols=2, fontsize=8, frameon=False, handlelength=3.5
        )
        return canvas


class _Plotter:
    def __init__(self, selection: Selection) -> None:
        self.selection = selection

    def line(
        self, label: str, value: Callable[[int], float | None], colour: int, dash: int
    ) -> Line:
        points = {
            size: found for size in self.selection.sizes if (found := value(size)) is not None
        }
        return Line(label, points, colour, dash)

    def cycles(self, kernel: Kernel, core: str, *style: int) -> Line:
        return self.line(
            str(kernel), lambda size: self.selection.cycles(kernel, core, size), *style
        )

    def speedup(
        self, label: str, pair: tuple[Kernel, Kernel], core: str, delays: UnitDelays, *style: int
    ) -> Line:
        return self.line(
            label, lambda size: self.selection.ratio(*pair, core, size, delays), *style
        )

    def over(self, word: str, core: str, delays: UnitDelays, colour: int) -> list[Line]:
        return [
            self.speedup(
                f"over {NAMES[word]}, {NAMES[extension]} ({delays})",
                (textbook(word, extension), textbook("instruction", extension)),
                core,
                delays,
                colour,
                dash,
            )
            for dash, extension in enumerate(EXTENSIONS)
        ]


def all_figures(selection: Selection) -> list[ByChannels]:
    plot = _Plotter(selection)
    cycles = [
        plot.cycles(textbook(word, extension), "minor", colour, dash)
        for colour, word in enumerate(WORDS)
        for dash, extension in enumerate(EXTENSIONS)
    ]
    extensions = [
        plot.speedup(
            f"{NAMES[word]}, {CORE_NAMES[core]}"
            + (f" ({delays})" if word == "instruction" else ""),
            (textbook(word, EXTENSIONS[0]), textbook(word, EXTENSIONS[1])),
            core,
            delays,
            colour,
            dash,
        )
        for colour, word in enumerate(WORDS)
        for dash, (core, delays) in enumerate([("minor", SHORT), ("o3", SHORT), ("o3", LONG)])
        if delays == SHORT or word == "instruction"
    ]
    folding = {
        core: plot.over("pseudo-mersenne", core, SHORT, 1)
        + plot.over("pseudo-mersenne", core, LONG, 2)
        for core in CORE_NAMES
    }
    tuned = [
        plot.speedup(
            f"over {name}, {core_name}", (baseline, TUNED_INSTRUCTION), core, SHORT, colour, dash
        )
        for colour, (name, baseline) in enumerate(BASELINES.items())
        for dash, (core, core_name) in enumerate(CORE_NAMES.items())
    ]
    described = [
        ("figure3", f"Figure 3: one product on Minor ({SHORT})", "cycles", cycles),
        (
            "figure4",
            "Figure 4: speedup of Kawamura's extension over Szabo-Tanaka's",
            "speedup",
            extensions,
        ),
        (
            "figure5",
            "Figure 5: speedup from the instructions on Minor",
            "speedup",
            plot.over("modulo", "minor", SHORT, 0) + folding["minor"],
        ),
        ("figure6", "Figure 6: speedup from the instructions on O3", "speedup", folding["o3"]),
        ("tuned", f"Speedup of the tuned kernel with the instructions ({SHORT})", "speedup", tuned),
    ]
    return [
        ByChannels(name, title, selection.source, quantity, [line for line in lines if line.points])
        for name, title, quantity, lines in described
        if any(line.points for line in lines)
    ]
