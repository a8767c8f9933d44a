"""Each speedup that the RISC-V paper claims, beside ours, with what lies behind a gap."""

from dataclasses import replace

from rvmod.analysis.paper_tables import program_named, published, published_cycles
from rvmod.analysis.selection import CORE_NAMES, LONG, SHORT, Delays, Program, Selection
from rvmod.analysis.table import Cell, Table

_CLOSE = 0.03


def _implied_cycles(core: str, delays: Delays, program: Program) -> float | None:
    """Printed, or else worked back from a printed ratio and the other kernel's cycles."""
    is_as_in_table3 = delays == SHORT or program.word != "instruction"
    if is_as_in_table3 and (cycles := published_cycles(core, program)):
        return cycles
    for claim_core, length, slow, fast, ratio in published()["table1"]:
        if (claim_core, length == "short") != (core, delays == SHORT):
            continue
        above, below = program_named(slow), program_named(fast)
        if program == below and (cycles := published_cycles(core, above)):
            return float(cycles / ratio)
        if program == above and delays == SHORT and (cycles := published_cycles(core, below)):
            return float(cycles * ratio)
    return None


def _against_paper(ours: int, theirs: float) -> str:
    change = ours / theirs - 1
    return f"{abs(change):.0%} {'more' if change > 0 else 'fewer'}"


def _what_long_delays_cost(selection: Selection, core: str, fast: Program) -> str:
    channels = published()["channels"]
    cases = (SHORT, replace(SHORT, addmod=LONG.addmod), replace(SHORT, mulmod=LONG.mulmod))
    usual, *slower = (selection.cycles(fast, core, channels, delays) for delays in cases)
    if not usual or not slower[0] or not slower[1]:
        return ""
    return (
        f"The longer addmod alone costs ours {slower[0] / usual - 1:.0%}, "
        f"and the longer mulmod alone {slower[1] / usual - 1:.0%}."
    )


def _cause(
    selection: Selection, core: str, delays: Delays, pair: tuple[Program, Program], printed: float
) -> str:
    channels, sentences = published()["channels"], []
    ours = [selection.cycles(each, core, channels, delays) or 0 for each in pair]
    theirs = [_implied_cycles(core, delays, each) or 0 for each in pair]
    if abs(ours[0] / ours[1] / printed - 1) <= _CLOSE:
        return f"No gap: within {_CLOSE:.0%}."
    if all(theirs):
        if abs(theirs[0] / theirs[1] / printed - 1) > _CLOSE:
            sentences.append("The paper's own cycles do not give its ratio.")
        slow, fast = map(_against_paper, ours, theirs)
        sentences.append(f"Our slower kernel takes {slow} cycles than its, our faster one {fast}.")
    if delays == LONG:
        sentences.append(_what_long_delays_cost(selection, core, pair[1]))
    return " ".join(sentences).strip()


def claims(selection: Selection) -> Table | None:
    channels = published()["channels"]
    wide = Selection(selection.results, {"word_bits": 64})
    rows: list[list[Cell]] = []
    for core, length, slow, fast, printed in published()["table1"] + published()["over_x86"]:
        delays = SHORT if length == "short" else LONG
        pair = program_named(slow), program_named(fast)
        ours = selection.ratio(*pair, core, channels, delays)
        if ours is None:
            continue
        above, below = (published_cycles(core, each) for each in pair)
        rows.append(
            [
                f"{CORE_NAMES[core]}, {delays.addmod}/{delays.mulmod}",
                f"{pair[1]} over {pair[0]}",
                printed,
                above / below if above and below and delays == SHORT else None,
                ours,
                wide.ratio(*pair, core, channels, delays),
                _cause(selection, core, delays, pair, printed),
            ]
        )
    headings = ["core, delays", "speedup of", "printed", "from its cycles", "ours"]
    headings += ["ours, 64-bit moduli", "the gap"]
    notes = [
        f"rns-mul at {channels} channels. Delays are those of addmod and mulmod.",
        "The paper used gem5 22.1, 64-bit moduli and code that it does not print, so a gap can be "
        "traced to a kernel but not to a line of it. Where it gives no cycles for a kernel, they "
        "are worked back from its ratios.",
        'Its "79% less cycles" on Minor is read as a speedup of 1.79.',
    ]
    title = "The paper's claims"
    table = Table("claims", title, selection.source, headings, rows, notes)
    return table.without_empty_columns() if rows else None
