"""What the instructions are worth, in a few sentences."""

from rvmod.analysis.break_even import Maps
from rvmod.analysis.selection import CORE_NAMES, RIVALS, SHORT, Selection

_OPENINGS = {
    "the paper's stock RNS": "In the paper's kernel, their speedup over pseudo-Mersenne folding is",
    "tuned stock RNS": "With both sides tuned, their speedup over stock RNS is",
    "plain Montgomery": "Tuned, their speedup over plain Montgomery multiplication is",
}


def speedups(selection: Selection) -> list[str]:
    channels, sentences = selection.headline_size, []
    for rival, pair in RIVALS.items():
        ratios = {name: selection.ratio(*pair, core, channels) for core, name in CORE_NAMES.items()}
        found = [f"{ratio:.2f} times on {name}" for name, ratio in ratios.items() if ratio]
        if found:
            sentences.append(f"{_OPENINGS[rival]} {' and '.join(found)}.")
    bits = selection.modulus_bits.get(channels)
    size = f"{channels} channels" + (f" ({bits:,} bits)" if bits else "")
    opening = f"For one modular product at {size}, with delays {SHORT}:"
    return [opening, *sentences] if sentences else []


def without_pipelining(maps: Maps) -> list[str]:
    """The paper's boldest assumption, set against the fairest baseline."""
    found = [
        f"{each.speedups['delay', delay]:.2f} on {CORE_NAMES[each.core]}"
        for each in maps.maps
        for delay in maps.delays[:1]
        if each.rival == "tuned stock RNS" and ("delay", delay) in each.speedups
    ]
    if not found:
        return []
    return [
        f"If mulmod takes {maps.delays[0]} cycles but is not pipelined, the speedup over tuned "
        f"stock RNS is {' and '.join(found)}; below 1 is a loss."
    ]
