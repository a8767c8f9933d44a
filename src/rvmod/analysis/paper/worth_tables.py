"""The tables that go beyond the paper: fair baselines, delays, and every configuration."""

from rvmod.analysis.configurations import every_configuration
from rvmod.analysis.labels import CORE_NAMES
from rvmod.analysis.paper.selection import (
    LONG,
    MONTGOMERY,
    NAMES,
    PAPER_INSTRUCTION,
    PAPER_STOCK,
    RIVALS,
    SHORT,
    TUNED_INSTRUCTION,
    Selection,
    UnitDelays,
)
from rvmod.analysis.speedups import MODULUS
from rvmod.analysis.table import Cell, Table
from rvmod.documents import listing

BASELINES = {name: baseline for name, (baseline, _) in RIVALS.items()}


def _of_montgomery(selection: Selection) -> list[str]:
    ran = {row.get(MODULUS) for core in CORE_NAMES for row in selection.rows(MONTGOMERY, core)}
    if None in ran:
        return ["These results do not give their moduli. Plain Montgomery has a word a channel."]
    wanted = set(selection.modulus_bits.values())
    notes = ["Plain Montgomery runs on the same modulus."] if ran & wanted else []
    if ran and (lacking := sorted(wanted - ran)):
        notes.append(
            f"Plain Montgomery did not run at {listing(f'{bits:,}' for bits in lacking)} bits, "
            "and no speedup is taken across moduli. The axis modulus_bits sets its size."
        )
    return notes


def tuned(selection: Selection) -> Table | None:
    cases = [(size, SHORT) for size in selection.sizes] + [(selection.headline_size, LONG)]
    rows: list[list[Cell]] = []
    for core, core_name in CORE_NAMES.items():
        for channels, delays in cases:
            ours = selection.cycles(TUNED_INSTRUCTION, core, channels, delays)
            others = [selection.cycles(each, core, channels, delays) for each in BASELINES.values()]
            if ours is not None and (any(others) or selection.rows(MONTGOMERY, core)):
                speedups = [
                    selection.ratio(each, TUNED_INSTRUCTION, core, channels, delays)
                    for each in BASELINES.values()
                ]
                place: list[Cell] = [core_name, channels, f"{delays.addmod}/{delays.mulmod}"]
                rows.append([*place, ours, *others, *speedups])
    headings = ["core", "channels", "delays", "tuned, with instructions", *BASELINES]
    headings += [f"speedup over {name}" for name in BASELINES]
    notes = [
        "Cycles for one product, with Kawamura's extension. Delays are those of addmod and mulmod.",
        "The speedup over the paper's code includes our tuning, so it overstates the instructions.",
    ]
    notes += _of_montgomery(selection)
    title = "Tuned kernels against their baselines"
    return Table("tuned", title, selection.source, headings, rows, notes) if rows else None


def delays(selection: Selection) -> Table | None:
    channels, multipliers = selection.headline_size, selection.values("mulmod_delay")
    rows: list[list[Cell]] = []
    for core, core_name in CORE_NAMES.items():
        for addmod in selection.values("addmod_delay"):
            ratios = [
                selection.ratio(
                    PAPER_STOCK, PAPER_INSTRUCTION, core, channels, UnitDelays(addmod, mulmod)
                )
                for mulmod in multipliers
            ]
            if sum(ratio is not None for ratio in ratios) > 1:
                rows.append([core_name, addmod, *ratios])
    headings = ["core", "addmod", *(f"mulmod {delay}" for delay in multipliers)]
    title = f"Speedup over pseudo-Mersenne by delay, rns-mul with Kawamura at {channels} channels"
    return Table("delays", title, selection.source, headings, rows) if rows else None


def configurations(selection: Selection) -> Table | None:
    """Every row, beside the same kernel on the same machine with the two usual words."""
    words = {row["word"] for row in selection.measured}
    references = {
        NAMES[word]: {"word": word}
        for word in ("pseudo-mersenne", "instruction")
        if word in words and len(words) > 1
    }
    return every_configuration(selection.results, references)
