"""The tables that go beyond the paper: fair baselines, delays, and whatever else a study varied."""

from rvmod.analysis.selection import (
    CORE_NAMES,
    LONG,
    NAMES,
    PAPER_INSTRUCTION,
    PAPER_STOCK,
    RIVALS,
    SHORT,
    TUNED_INSTRUCTION,
    Delays,
    Selection,
)
from rvmod.analysis.table import Cell, Table
from rvmod.results.reading import Results

BASELINES = {name: baseline for name, (baseline, _) in RIVALS.items()}


def tuned(selection: Selection) -> Table | None:
    cases = [(size, SHORT) for size in selection.sizes] + [(selection.headline_size, LONG)]
    rows: list[list[Cell]] = []
    for core, core_name in CORE_NAMES.items():
        for channels, delays in cases:
            ours = selection.cycles(TUNED_INSTRUCTION, core, channels, delays)
            others = [selection.cycles(each, core, channels, delays) for each in BASELINES.values()]
            if ours is not None and any(others):
                speedups = [other / ours if other else None for other in others]
                place: list[Cell] = [core_name, channels, f"{delays.addmod}/{delays.mulmod}"]
                rows.append([*place, ours, *others, *speedups])
    headings = ["core", "channels", "delays", "tuned, with instructions", *BASELINES]
    headings += [f"speedup over {name}" for name in BASELINES]
    notes = [
        "Cycles for one product, with Kawamura's extension. Delays are those of addmod and mulmod.",
        "The speedup over the paper's code includes our tuning, so it overstates the instructions.",
    ]
    differs = (selection.montgomery_differs(core, size) for core in CORE_NAMES for size, _ in cases)
    notes.append(
        "Plain Montgomery has one 64-bit word a channel, so its modulus is a few percent longer."
        if any(differs)
        else "Plain Montgomery runs on the same modulus."
    )
    title = "Tuned kernels against their baselines"
    return Table("tuned", title, selection.source, headings, rows, notes) if rows else None


def delays(selection: Selection) -> Table | None:
    channels, multipliers = selection.headline_size, selection.values("mulmod_delay")
    rows: list[list[Cell]] = []
    for core, core_name in CORE_NAMES.items():
        for addmod in selection.values("addmod_delay"):
            ratios = [
                selection.ratio(
                    PAPER_STOCK, PAPER_INSTRUCTION, core, channels, Delays(addmod, mulmod)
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
    rows, axes = selection.measured, selection.results.identity
    records = Results(rows, {}).records()
    cycles = {tuple(record[axis] for axis in axes): record["cycles"] for record in records}
    varied = [axis for axis in axes if rows[axis].nunique() > 1] or ["core"]
    references = [word for word in ("pseudo-mersenne", "instruction") if word in set(rows["word"])]
    references = references if "word" in varied else []
    lines: list[list[Cell]] = []
    for record in records:
        ours = int(record["cycles"])
        others = (
            cycles.get(tuple((record | {"word": word})[axis] for axis in axes))
            for word in references
        )
        speedups = [other / ours if other else None for other in others]
        lines.append([*(record[axis] for axis in varied), ours, *speedups])
    if not lines:
        return None
    headings = [*varied, "cycles", *(f"speedup over {NAMES[word]}" for word in references)]
    fixed = ", ".join(f"{axis} {records[0][axis]}" for axis in axes if axis not in varied)
    notes = [f"In every row: {fixed}."] if fixed else []
    return Table("configurations", "Every configuration", selection.source, headings, lines, notes)


def confirmation(selection: Selection) -> Table | None:
    confirmed = selection.results.confirmation
    if not confirmed:
        return None
    points = confirmed["points"]
    axes = [
        axis for axis in points[0]["axes"] if len({point["axes"][axis] for point in points}) > 1
    ]
    errors = [100 * (point["model"] / point["gem5"] - 1) for point in points]
    rows: list[list[Cell]] = [
        [*(point["axes"][axis] for axis in axes), point["model"], point["gem5"], error]
        for point, error in zip(points, errors, strict=True)
    ]
    sizes = [abs(error) for error in errors]
    note = (
        f"On these {len(points)} points the model's error is {sum(sizes) / len(sizes):.2f}% "
        f"on average and {max(sizes):.2f}% at worst."
    )
    source = f"Engines: model, and gem5 {confirmed['gem5_version']}."
    return Table(
        "confirmation",
        "The model, checked on gem5",
        source,
        [*axes, "model", "gem5", "error (%)"],
        rows,
        [note],
    )
