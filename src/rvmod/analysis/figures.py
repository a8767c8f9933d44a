"""The two kinds of figure that any view may use: bars, and lines against an axis."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import matplotlib.figure
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from rvmod.analysis.table import Table, one_line

# Okabe and Ito's colours, each with its own marker so that a grey print still reads.
COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("s", "o", "^", "D", "v", "P", "X")
CORE_COLOURS = {"Minor": "#56B4E9", "O3": "#0061A0"}
SPEEDUP = "speedup (ratio of cycles)"
MOST_LINES, MOST_BARS = 2 * len(COLOURS), 24

_MOST_TICKS = 12
_LONGEST_LABEL = 60
_WIDTH = 8  # inches

Place = int | str


def new_canvas(title: str, source: str, height: float) -> matplotlib.figure.Figure:
    """With its title above and its source below."""
    canvas = matplotlib.figure.Figure(figsize=(_WIDTH, height), layout="constrained")
    canvas.suptitle(textwrap.fill(one_line(title), 90), fontsize=11, parse_math=False)
    canvas.supxlabel(textwrap.fill(source, 125), fontsize=8, color="#505050", parse_math=False)
    return canvas


def plain(axes: Axes, grid: str = "both") -> None:
    axes.grid(color="#dddddd", axis=grid)  # type: ignore[arg-type]
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=9)


def _short(label: str) -> str:
    return textwrap.fill(one_line(label), _LONGEST_LABEL, max_lines=2, placeholder=" ...")


def _cut(source: str, count: int, most: int) -> str:
    return f"{source} The first {most} of {count:,} are drawn." if count > most else source


@dataclass(frozen=True)
class Bar:
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Bars:
    """Level bars, in groups that have one for each core."""

    name: str
    title: str
    quantity: str
    groups: Mapping[str, Mapping[str, Bar]]  # by label, and by the name of the core
    table: Table
    origin: float = 0  # where a line is drawn

    def data(self) -> Table:
        return self.table

    def draw(self) -> matplotlib.figure.Figure:
        groups = dict(list(self.groups.items())[:MOST_BARS])
        cores = [core for core in CORE_COLOURS if any(core in each for each in groups.values())]
        source = _cut(self.table.source, len(self.groups), MOST_BARS)
        height = 1.9 + len(groups) * (0.12 + 0.17 * len(cores))
        canvas = new_canvas(self.title, source, height)
        axes, thickness = canvas.subplots(), 0.8 / len(cores)
        for order, core in enumerate(cores):
            own = {at: each[core] for at, each in enumerate(groups.values()) if core in each}
            drawn = axes.barh(
                [at - 0.4 + (order + 0.5) * thickness for at in own],
                [bar.end - bar.start for bar in own.values()],
                thickness,
                [bar.start for bar in own.values()],
                color=CORE_COLOURS[core],
                label=core,
            )
            axes.bar_label(drawn, [bar.text for bar in own.values()], padding=3, fontsize=8)
        axes.axvline(self.origin, color="black", linewidth=0.8)
        axes.set_yticks(range(len(groups)), map(_short, groups))
        axes.set_ylim(len(groups) - 0.4, -0.6)
        axes.use_sticky_edges = self.origin == 0 and axes.dataLim.x0 >= 0
        axes.margins(
            x=0.2 if any(len(bar.text) > 5 for g in groups.values() for bar in g.values()) else 0.1
        )
        axes.set_xlabel(self.quantity, fontsize=9)
        plain(axes, "x")
        axes.legend(
            loc="lower right",
            bbox_to_anchor=(1, 1),
            ncols=2,
            fontsize=9,
            frameon=False,
            borderaxespad=0,
        )
        return canvas


def _mark_places(axes: Axes, places: Sequence[Place], is_numeric: bool) -> None:
    if not is_numeric:
        axes.set_xticks(range(len(places)), [_short(str(place) or "none") for place in places])
        axes.set_xlim(-0.5, len(places) - 0.5)
        if sum(len(str(place)) for place in places) > 30:
            axes.tick_params("x", labelrotation=20)
        return
    first, last = int(places[0]), int(places[-1])
    if first > 0 and last >= 16 * first:
        axes.set_xscale("log", base=2)
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter("{x:,.0f}")
    elif len(places) > _MOST_TICKS:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if len(places) <= _MOST_TICKS:
        axes.set_xticks([int(place) for place in places], [f"{place:,}" for place in places])


@dataclass(frozen=True)
class Lines:
    """Speedups against one axis, in a panel for each core. Words are not joined by lines."""

    name: str
    title: str
    axis: str
    places: Sequence[Place]
    panels: Mapping[str, Mapping[str, Mapping[Place, float]]]  # by core, label and place
    table: Table

    def data(self) -> Table:
        return self.table

    def draw(self) -> matplotlib.figure.Figure:
        labels = list(dict.fromkeys(label for lines in self.panels.values() for label in lines))
        source, labels = _cut(self.table.source, len(labels), MOST_LINES), labels[:MOST_LINES]
        columns = max(1, min(4, 100 // (12 + max(map(len, labels)))))
        legend_height = 0.1 + 0.2 * -(-len(labels) // columns)
        canvas = new_canvas(self.title, source, 4.2 + legend_height)
        heights = canvas.add_gridspec(2, 1, height_ratios=(3.6, legend_height))
        above, below = (canvas.add_subfigure(heights[at]) for at in range(2))
        panels = above.subplots(1, len(self.panels), sharey=True, squeeze=False)[0]
        is_numeric = all(isinstance(place, int) for place in self.places)
        handles = {}
        for axes, (core, lines) in zip(panels, self.panels.items(), strict=True):
            for order, label in enumerate(labels):
                if label not in lines:
                    continue
                again, style = divmod(order, len(COLOURS))
                (handles[label],) = axes.plot(
                    [place if is_numeric else self.places.index(place) for place in lines[label]],
                    list(lines[label].values()),
                    color=COLOURS[style],
                    marker=MARKERS[style] if len(lines[label]) <= 3 * _MOST_TICKS else "",
                    markersize=5,
                    markerfacecolor="white" if again else COLOURS[style],
                    linestyle=("--" if again else "-") if is_numeric else "none",
                )
            axes.axhline(1, color="black", linewidth=0.8)
            _mark_places(axes, self.places, is_numeric)
            axes.set_xlabel(self.axis, fontsize=9)
            axes.set_title(core, fontsize=10)
            plain(axes)
        panels[0].set_ylabel(SPEEDUP, fontsize=9)
        below.legend(
            handles.values(),
            map(_short, handles),
            loc="center",
            ncols=columns,
            fontsize=8,
            frameon=False,
        )
        return canvas
