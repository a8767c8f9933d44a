"""Tells the lines of a table or figure apart: what differs is a column, and the rest a note."""

from collections.abc import Collection, Sequence

from rvmod.analysis.labels import applies, settings
from rvmod.analysis.series import AREA, HARDWARE, Series, Survey
from rvmod.analysis.speedups import Speedup
from rvmod.analysis.table import Cell
from rvmod.results.columns import TOTAL

Facts = dict[str, Cell]

PROGRAM, VARIANT, BASELINE, REGION = "program", "variant", "baseline", "region"
_EACH_CORES_OWN = "default"
_NAMES = (PROGRAM, VARIANT, HARDWARE, REGION)  # their values speak for themselves


def _held(survey: Survey, series: Series, points: Sequence[Speedup]) -> Facts:
    """The axes that the points share and depend on: all but defaults that nothing varies."""
    held: Facts = {}
    for axis in survey.point_axes(series.comparison):
        value, *others = {point.row[axis] for point in points}
        if others or not applies(value):
            continue
        if value != survey.default(axis, series.core):
            held[axis] = value
        elif survey.varies(axis) and axis != "isa":
            defaults = {survey.default(axis, core) for core in survey.cores}
            held[axis] = value if len(defaults) == 1 else _EACH_CORES_OWN
    return held


def facts_of(survey: Survey, series: Series, points: Sequence[Speedup]) -> Facts:
    """Of some points of a series, apart from the core."""
    facts: Facts = {PROGRAM: series.program, VARIANT: series.contender, BASELINE: series.baseline}
    if series.hardware and (
        survey.varies(HARDWARE) or series.hardware != survey.default(HARDWARE, series.core)
    ):
        facts[HARDWARE] = series.hardware
    area, *others = {point.row.get(AREA) for point in points}
    if area is not None and not others:
        facts[AREA] = float(area)
    return facts | _held(survey, series, points) | {REGION: series.region}


class Legend:
    def __init__(self, lines: Sequence[Facts], always: Collection[str] = ()) -> None:
        """Facts in `always` get a column wherever a line has them."""
        names = sorted(
            dict.fromkeys(name for facts in lines for name in facts),
            key=lambda name: name == REGION,
        )
        self.columns = [
            name for name in names if name in always or len({each.get(name) for each in lines}) > 1
        ]
        self.shared = {name: lines[0][name] for name in names if name not in self.columns}

    def cells(self, facts: Facts) -> list[Cell]:
        return [facts.get(name) for name in self.columns]

    def label(self, facts: Facts) -> str:
        own = {name: facts[name] for name in self.columns if name in facts}
        return _in_words(own) or str(facts[VARIANT])

    @property
    def variant(self) -> str:
        return str(self.shared.get(VARIANT, "each variant"))

    @property
    def baseline(self) -> str:
        return str(self.shared.get(BASELINE, "its baseline"))

    @property
    def place(self) -> str:
        """Where every line is, such as " in mlkem (region ntt) at mulmod_delay 4"."""
        rest = {
            name: value for name, value in self.shared.items() if name not in (VARIANT, BASELINE)
        }
        program, region = rest.pop(PROGRAM, None), rest.pop(REGION, TOTAL)
        place = f" in {program}" if program else ""
        if region != TOTAL:
            place += f" (region {region})" if program else f" in region {region}"
        if AREA in rest:
            rest[AREA] = f"{rest[AREA]:.2f}"
        return f"{place} at {settings(rest)}" if rest else place

    @property
    def subject(self) -> str:
        return f"{self.variant} over {self.baseline}{self.place}"

    @property
    def notes(self) -> list[str]:
        areas = ["added_area is in 64-bit multipliers."] * (AREA in [*self.columns, *self.shared])
        return [f"Speedup of {self.subject}. Below 1 is a loss.", *areas]


def _in_words(facts: Facts) -> str:
    words = []
    for name, value in facts.items():
        if name == AREA:
            words.append(f"area {value:.2f}")
        elif name == BASELINE:
            words.append(f"over {value}")
        else:
            words.append(str(value) if name in _NAMES else f"{name} {value}")
    return ", ".join(words)
