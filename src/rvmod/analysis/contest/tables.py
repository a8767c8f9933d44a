"""The contest in tables, and in one sentence."""

import statistics
from collections.abc import Callable, Sequence

from rvmod.analysis.contest.entries import (
    MULMOD,
    MULTIPLY_ADD,
    POWER,
    PRODUCT,
    RVV,
    SQUARE,
    Contest,
    Design,
    Event,
)
from rvmod.analysis.labels import CORE_NAMES
from rvmod.analysis.speedups import Speedup
from rvmod.analysis.table import Cell, Table
from rvmod.documents import listing

AREA_NOTE = (
    "Area is what the design adds, in 64-bit multipliers, without wires, register ports or vector "
    "registers. The baseline is the fastest code that adds none."
)


def _heading(event: Event) -> str:
    return f"{event.bits:,} on {CORE_NAMES[event.core]}"


def _exponents(events: Sequence[Event]) -> list[str]:
    lengths = sorted({each.exponent for each in events if each.exponent})
    return [f"The exponent has {listing(f'{n:,}' for n in lengths)} bits."] if lengths else []


def grid(
    contest: Contest,
    events: Sequence[Event],
    cell: Callable[[Speedup], Cell],
    name: str,
    title: str,
) -> Table:
    """A row for each design, and a column for each event."""
    rows: list[list[Cell]] = []
    for design in contest.designs(events):
        scores = (contest.scores[event].get(design) for event in events)
        rows.append([design.name, design.area, *(cell(each) if each else None for each in scores)])
    headings = ["design", "area", *map(_heading, events)]
    return Table(name, title, contest.source, headings, rows, [AREA_NOTE, *_exponents(events)])


def _usual_powers(contest: Contest) -> list[Event]:
    """For each size and core, the exponent that most designs ran with."""
    fewest_first = sorted(contest.events(POWER), key=lambda each: len(contest.scores[each]))
    chosen = {(each.bits, each.core): each for each in fewest_first}
    return sorted(chosen.values(), key=lambda each: (each.bits, each.core))


def speedups(contest: Contest, operation: str) -> Table:
    events = _usual_powers(contest) if operation == POWER else contest.events(operation)
    title = f"Speedup of a {operation} over the best stock code, by bits and core"
    return grid(contest, events, lambda each: each.value, f"contest-{operation}s", title)


def every_entry(contest: Contest) -> Table:
    rows: list[list[Cell]] = []
    for event in (each for name in (PRODUCT, SQUARE, POWER) for each in contest.events(name)):
        best = contest.best(event)
        for design, score in sorted(contest.scores[event].items()):
            rows.append(
                [
                    *(event.operation, event.bits, event.exponent, CORE_NAMES[event.core]),
                    *(design.name, design.area, score.row["cycles"], score.value),
                    "best" * (design in best),
                    *map(score.row.get, ("cold_cycles", "footprint_bytes")),
                ]
            )
    headings = ["operation", "bits", "exponent bits", "core", "design", "area", "cycles", "speedup"]
    headings += ["for its area", "cold cycles", "footprint, bytes"]
    notes = [
        AREA_NOTE,
        "A design is best if it is faster than every other that is no larger. Cold cycles are "
        "those of a program's first call. The footprint is code, constants and stack.",
    ]
    return Table("contest-entries", "Every entry", contest.source, headings, rows, notes)


def _headline_events(contest: Contest) -> list[list[Event]]:
    """Each product, and with it the power of its size on its core."""
    return [
        [each, *(power for power in _usual_powers(contest) if power[1:3] == each[1:3])]
        for each in contest.events(PRODUCT, contest.headline_sizes)
    ]


def _values(contest: Contest, design: Design, events: Sequence[Event]) -> list[float]:
    return [value for each in events if (value := contest.speedup(design, each))]


def headline(contest: Contest, designs: Sequence[Design]) -> Table:
    columns = _headline_events(contest)
    rows: list[list[Cell]] = [
        [
            design.name,
            design.area,
            *(
                "/".join(f"{value:.2f}" for value in _values(contest, design, events)) or None
                for events in columns
            ),
        ]
        for design in designs
    ]
    powers = [each for events in columns for each in events[1:]]
    what = "product/power" if powers else "product"
    headings = [f"speedup of a {what}", "area", *(_heading(events[0]) for events in columns)]
    title, notes = "The contest, by bits and core", [AREA_NOTE, *_exponents(powers)]
    return Table("contest", title, contest.source, headings, rows, notes)


def contenders(contest: Contest) -> list[Design]:
    """The designs that add something, and ran at the headline's sizes."""
    events = contest.events(PRODUCT, contest.headline_sizes)
    return [each for each in contest.designs(events) if each.area]


def _merit(contest: Contest, design: Design) -> tuple[int, float]:
    values = _values(contest, design, contest.events(PRODUCT, contest.headline_sizes))
    return len(values), statistics.geometric_mean(values)


def fastest(contest: Contest, designs: Sequence[Design]) -> list[Design]:
    return sorted(designs, key=lambda each: _merit(contest, each))[-1:]


def shortlist(contest: Contest) -> list[Design]:
    """For one screen: scalar designs that are best somewhere, and the paper's own instructions."""
    scalar = [each for each in contenders(contest) if not each.is_vector]
    events = [each for events in _headline_events(contest) for each in events]
    best = {design for event in events for design in contest.best(event)}
    best |= set(fastest(contest, [each for each in scalar if each.means == MULMOD]))
    return [each for each in scalar if each in best] or scalar


def sentence(contest: Contest) -> str:
    """Of mulmod, its cheapest rival, the fastest scalar design, and stock vector code."""
    every = contenders(contest)
    events = [each for events in _headline_events(contest) for each in events]
    named = [
        *fastest(contest, [each for each in every if each.means == MULMOD]),
        *[each for each in every if each.means == MULTIPLY_ADD][:1],
        *fastest(contest, [each for each in every if not each.is_vector]),
        *fastest(contest, [each for each in every if each.means == RVV]),
    ]
    clauses: list[str] = []
    for design in dict.fromkeys(named):
        values = _values(contest, design, events)
        span = " to ".join(dict.fromkeys(f"{value:.2f}" for value in (min(values), max(values))))
        name = {MULMOD: "the best ", RVV: "stock "}.get(design.means, "") + design.units_name
        area = f"{design.area:.2f}" + " or more" * design.is_vector
        clauses.append(f"{span} with {name} ({area if clauses else f'area {area} multipliers'})")
    sizes = listing(f"{bits:,}" for bits in contest.headline_sizes)
    return (
        f"On circuits, at {sizes} bits, the speedup over the best stock code is {listing(clauses)}."
    )
