"""Looks up cycle counts in a set of results."""

from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from rvmod.results.files import AXES
from rvmod.results.reading import Results

CORE_NAMES = {"minor": "Minor", "o3": "O3"}
ISA_NAMES = {"riscv": "RISC-V", "x86": "x86"}
NAMES = {
    "modulo": "modulo",
    "pseudo-mersenne": "pseudo-Mersenne",
    "instruction": "instruction",
    "szabo-tanaka": "Szabo-Tanaka",
    "kawamura": "Kawamura",
    "shenoy-kumaresan": "Shenoy-Kumaresan",
}


@dataclass(frozen=True)
class Delays:
    addmod: int
    mulmod: int
    mul: int = 3

    def __str__(self) -> str:
        return f"addmod {self.addmod}, mulmod {self.mulmod}"


SHORT, LONG = Delays(2, 4), Delays(4, 9)


@dataclass(frozen=True)
class Program:
    kernel: str
    word: str
    extension: str
    isa: str = "riscv"

    def __str__(self) -> str:
        return f"{NAMES[self.word]}, {NAMES[self.extension]}"

    def on(self, isa: str) -> "Program":
        return replace(self, isa=isa)


def textbook(word: str, extension: str) -> Program:
    return Program("rns-mul", word, extension)


PAPER_STOCK = textbook("pseudo-mersenne", "kawamura")
PAPER_INSTRUCTION = textbook("instruction", "kawamura")
TUNED_STOCK = Program("rns-mul-tuned", "pseudo-mersenne", "kawamura")
TUNED_INSTRUCTION = Program("rns-mul-tuned", "instruction", "kawamura")
MONTGOMERY = Program("multiword-mul", "none", "none")


class Selection:
    def __init__(self, results: Results) -> None:
        self.results = results
        rows = results.rows
        self.engine = str(rows["engine"].iloc[0])
        self.measured = rows[(rows["status"] == "ok") & rows["cycles"].notna()]

    @property
    def source(self) -> str:
        """What every table and figure says of where its numbers come from."""
        provenance = self.results.provenance
        engine = self.engine
        label = "model (an estimate of gem5's timing)" if engine == "model" else engine
        if engine == "gem5" and provenance:
            label += f" {provenance['engine_version']}"
        machine = provenance.get("machine_name", "unknown")
        return f"Engine: {label}. Machine: {machine}."

    @cached_property
    def _at_defaults(self) -> pd.DataFrame:
        """The rows on the study's own machine, apart from the three delays."""
        rows = self.measured
        defaults = self.results.provenance.get("axis_defaults")
        for axis in self.results.extra_axes:
            if defaults:
                usual = rows["core"].map({core: values[axis] for core, values in defaults.items()})
                rows = rows[rows[axis] == usual]
            elif rows[axis].nunique() > 1:
                return rows.iloc[:0]
        return rows

    @cached_property
    def _cycles(self) -> dict[tuple[object, ...], int]:
        table = {}
        for *axes, cycles in self._at_defaults[[*AXES, "cycles"]].itertuples(index=False):
            if axes[2] == MONTGOMERY.kernel:
                axes[3:5] = MONTGOMERY.word, MONTGOMERY.extension
            table[tuple(axes)] = int(cycles)
        return table

    @cached_property
    def sizes(self) -> list[int]:
        return sorted({int(size) for size in self.measured["channels"]})

    @property
    def headline_size(self) -> int:
        """The paper's 64 channels, or else the largest size that was run."""
        return 64 if 64 in self.sizes or not self.sizes else self.sizes[-1]

    def values(self, axis: str) -> list[int]:
        return sorted({int(value) for value in self._at_defaults[axis]})

    def cycles(
        self, program: Program, core: str, channels: int, delays: Delays = SHORT
    ) -> int | None:
        axes = (program.isa, core, program.kernel, program.word, program.extension, channels)
        return self._cycles.get((*axes, delays.mul, delays.addmod, delays.mulmod))

    def ratio(
        self, slow: Program, fast: Program, core: str, channels: int, delays: Delays = SHORT
    ) -> float | None:
        above, below = (self.cycles(each, core, channels, delays) for each in (slow, fast))
        return above / below if above and below else None
