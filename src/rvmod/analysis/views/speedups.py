"""The speedup of each program, region and core, with geometric means."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from rvmod.analysis.configurations import every_configuration
from rvmod.analysis.figures import MOST_BARS, SPEEDUP, Bar, Bars
from rvmod.analysis.labels import CORE_NAMES, applies, counted
from rvmod.analysis.legend import BASELINE, PROGRAM, REGION, Facts, Legend, facts_of
from rvmod.analysis.section import Headline, Rank, Section
from rvmod.analysis.series import AREA, HARDWARE, Survey, geometric_mean, grouped
from rvmod.analysis.speedups import Speedup, matching
from rvmod.analysis.table import Cell, Table
from rvmod.documents import listing
from rvmod.results.columns import TOTAL
from rvmod.results.rows import Results

MEAN = "geometric mean"
_ALWAYS = (PROGRAM, HARDWARE, AREA)
_OF_A_PROGRAM = (PROGRAM, BASELINE, AREA)  # may differ within a mean
_MOST_NAMED = 4  # programs, in the opening sentence
_MOST_ON_SCREEN = 10


@dataclass(frozen=True)
class Line:
    """One speedup on each core, or the several whose geometric mean it is."""

    facts: Facts
    is_main: bool
    by_core: dict[str, list[Speedup]] = field(default_factory=dict)
    programs: Sequence[str] = ()  # of a mean

    def value(self, core: str) -> float | None:
        found = self.by_core.get(core, [])
        return geometric_mean(found) if len(found) > 1 else found[0].value if found else None


def _without(facts: Facts, *names: str) -> frozenset[tuple[str, Cell]]:
    return frozenset(item for item in facts.items() if item[0] not in names)


def _lines(survey: Survey) -> list[Line]:
    lines: dict[object, Line] = {}
    for series in survey.series:
        facts = facts_of(survey, series, series.points[:1])
        line = lines.setdefault(_without(facts), Line(facts, survey.is_main(series)))
        line.by_core[series.core] = [series.points[0]]
    contenders = grouped(lines.values(), lambda line: _without(line.facts, REGION))
    return [
        line
        for own in contenders.values()
        for line in sorted(own, key=lambda line: line.facts[REGION] == TOTAL)
    ]


def _mean(lines: Sequence[Line], over: str, is_main: bool) -> Line:
    """On each core that has every one of the lines."""
    facts = {
        name: value
        for name, value in lines[0].facts.items()
        if all(line.facts.get(name) == value for line in lines)
    }
    is_each_once = len({line.facts[over] for line in lines}) == len(lines)
    by_core = {
        core: [line.by_core[core][0] for line in lines]
        for core in CORE_NAMES
        if is_each_once and all(core in line.by_core for line in lines)
    }
    programs = list(dict.fromkeys(str(line.facts[PROGRAM]) for line in lines))
    return Line(facts | {over: MEAN}, is_main, by_core, programs)


def _means(lines: Sequence[Line]) -> list[Line]:
    """Over the programs that have a region, or else over the regions of the one program."""
    if len({line.facts[PROGRAM] for line in lines}) > 1:
        alike = grouped(lines, lambda line: _without(line.facts, *_OF_A_PROGRAM)).values()
        means = [
            _mean(own, PROGRAM, all(line.is_main for line in own)) for own in alike if len(own) > 1
        ]
        main = (line for line in lines if line.is_main)
        for own in grouped(
            main, lambda line: _without(line.facts, *_OF_A_PROGRAM, REGION)
        ).values():
            regions = dict.fromkeys(str(line.facts[REGION]) for line in own)
            if len(regions) > 1:
                mean = _mean(own, PROGRAM, is_main=True)
                means.append(replace(mean, facts=mean.facts | {REGION: listing(regions)}))
    else:
        marked = (line for line in lines if line.facts[REGION] != TOTAL)
        alike = grouped(marked, lambda line: _without(line.facts, REGION)).values()
        means = [_mean(own, REGION, False) for own in alike if len(own) > 1]
    return [mean for mean in means if mean.by_core]


def _table(survey: Survey, lines: Sequence[Line], with_cycles: bool) -> Table:
    legend = Legend([line.facts for line in lines], _ALWAYS)
    everyone = len({each.name for each in survey.results.comparisons})
    rows: list[list[Cell]] = []
    for line in lines:
        facts = dict(line.facts)
        if facts[PROGRAM] == MEAN and len(line.programs) < everyone:
            facts[PROGRAM] = f"{MEAN} of {listing(line.programs)}"
        row = legend.cells(facts) + [line.value(core) for core in survey.cores]
        for core in survey.cores if with_cycles else ():
            found = [] if line.programs else line.by_core.get(core)
            row += [found[0].baseline["cycles"], found[0].row["cycles"]] if found else [None, None]
        rows.append(row)
    names = [CORE_NAMES[core] for core in survey.cores]
    headings = [*legend.columns, *(f"speedup on {name}" for name in names)]
    if with_cycles:
        headings += [f"{of}cycles on {name}" for name in names for of in ("baseline ", "")]
    points = [point for line in lines for found in line.by_core.values() for point in found]
    title = "Speedup over the baseline"
    notes = legend.notes
    if any(line.facts.get(REGION) == MEAN for line in lines):
        notes.append("The mean counts every marked region alike, however short or nested.")
    return Table("speedups", title, survey.caption(points), headings, rows, notes)


def _figure(survey: Survey, lines: Sequence[Line], table: Table) -> Bars:
    legend = Legend([line.facts for line in lines], (HARDWARE, AREA) if len(lines) > 1 else ())
    groups = {
        legend.label(line.facts): {
            CORE_NAMES[core]: Bar(1, value, f"{value:.2f}")
            for core in survey.cores
            if (value := line.value(core))
        }
        for line in lines
    }
    return Bars("speedups", f"Speedup of {legend.subject}", SPEEDUP, groups, table, origin=1)


def _sentence(survey: Survey, lines: Sequence[Line]) -> str:
    """Of the fastest contender on the most programs, and on a real circuit if there is one."""
    main = [line for line in lines if line.is_main]

    def merit(line: Line) -> tuple[bool, int, int, float]:
        points = [point for found in line.by_core.values() for point in found]
        has_area = all(point.row.get(AREA) for point in points)
        return has_area, len(line.programs), len(line.by_core), geometric_mean(points)

    best = max(main, key=merit)
    facts = dict(best.facts)
    if best.programs:
        many = len(best.programs) > _MOST_NAMED
        facts[PROGRAM] = counted(len(best.programs), "program") if many else listing(best.programs)
    values = listing(f"{best.value(core):.2f} on {CORE_NAMES[core]}" for core in best.by_core)
    rivals = [line for line in main if merit(line)[:2] == merit(best)[:2]]
    asides = [f"a {MEAN}"] * bool(best.programs)
    if len(rivals) > 1:
        asides.append(f"the best of {len(rivals)} contenders")
    aside = f"; that is {', and '.join(asides)}" if asides else ""
    legend = Legend([facts])
    return (
        f"The speedup of {legend.variant} over {legend.baseline} is {values},{legend.place}{aside}."
    )


def _every_speedup(survey: Survey) -> Table:
    """With the names and values of results.csv."""
    points = [(series, point) for series in survey.series for point in series.points]
    columns = [
        name
        for name in (*survey.results.axes, AREA)
        if any(applies(point.row.get(name)) for _, point in points)
    ]
    rows: list[list[Cell]] = [
        [
            *map(point.row.get, columns),
            *(series.baseline, point.baseline["cycles"], point.row["cycles"], point.value),
        ]
        for series, point in points
    ]
    headings = [*columns, "baseline", "baseline cycles", "cycles", "speedup"]
    source = survey.caption(point for _, point in points)
    return Table("every-speedup", "Every speedup", source, headings, rows)


def _unpaired(survey: Survey) -> Iterator[str]:
    """Of contenders whose baseline is in the study, but not where they ran."""
    paired = {id(point.row) for series in survey.series for point in series.points}
    count = 0
    for comparison in survey.results.comparisons:
        own = matching(survey.rows, comparison.subject)
        if baselines := matching(own, comparison.baseline):
            count += sum(id(row) not in paired for row in own) - len(baselines)
    if count:
        yield (
            f"No speedup is given for {counted(count, 'row')}, whose baseline has no result on "
            "the same machine and the same modulus."
        )


def _cycles(results: Results, survey: Survey) -> Iterator[Section]:
    """For a study in which something has no baseline."""
    compared = {series.program for series in survey.series}
    if compared and compared >= {each.name for each in results.comparisons}:
        return
    if table := every_configuration(results, {}):
        sentence = "No row here has a baseline beside it, so there are cycles but no speedups."
        headline = Headline(sentence, None, table)
        yield Section("Cycles", Rank.APPENDIX + 1, [table], headline, is_fallback=not compared)


def sections(results: Results) -> Iterator[Section]:
    survey = Survey.of(results)
    yield from _cycles(results, survey)
    section = Section("Speedups", Rank.GENERIC, [], remarks=list(_unpaired(survey)))
    if not survey.series:
        yield replace(section, cautions=section.remarks)
        return
    lines = _lines(survey)
    lines += _means(lines)
    main = [line for line in lines if line.is_main]
    table = _table(survey, lines, with_cycles=True)
    figure = _figure(survey, lines if len(lines) <= MOST_BARS // 2 else main, table)
    brief = _table(survey, lines if len(lines) <= _MOST_ON_SCREEN else main, with_cycles=False)
    headline = Headline(_sentence(survey, lines), figure, brief)
    yield replace(section, parts=[table, figure], headline=headline)
    yield Section("Every speedup", Rank.APPENDIX + 1, [_every_speedup(survey)])
