"""Looks up cycle counts in a set of results."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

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

_WITHOUT_WORDS = ("multiword-", "pmns-")
_STOCK_WORDS = ("modulo", "pseudo-mersenne", "none")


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
        prefix = "x86 " if self.isa == "x86" else ""
        return f"{prefix}{NAMES[self.word]}, {NAMES[self.extension]}"

    def on(self, isa: str) -> "Program":
        return replace(self, isa=isa)


def textbook(word: str, extension: str, isa: str = "riscv") -> Program:
    return Program("rns-mul", word, extension, isa)


PAPER_STOCK = textbook("pseudo-mersenne", "kawamura")
PAPER_INSTRUCTION = textbook("instruction", "kawamura")
TUNED_STOCK = Program("rns-mul-tuned", "pseudo-mersenne", "kawamura")
TUNED_INSTRUCTION = Program("rns-mul-tuned", "instruction", "kawamura")
MONTGOMERY = Program("multiword-mul", "none", "none")

# Each baseline, with the kernel that it is fair to set against it.
RIVALS = {
    "the paper's stock RNS": (PAPER_STOCK, PAPER_INSTRUCTION),
    "tuned stock RNS": (TUNED_STOCK, TUNED_INSTRUCTION),
    "plain Montgomery": (MONTGOMERY, TUNED_INSTRUCTION),
}


def _key(program: Program, core: str, delays: Delays) -> tuple[object, ...]:
    """A stock program takes the same time whatever the delays of the units that it lacks."""
    return program, core, delays.mul if program.word in _STOCK_WORDS else delays


class Selection:
    """The rows on the study's own machine, apart from the three delays and the axes in `fixed`."""

    def __init__(self, results: Results, fixed: Mapping[str, object] | None = None) -> None:
        self.results = results
        rows = results.rows
        self.engine = str(rows["engine"].iloc[0])
        self.measured = rows[(rows["status"] == "ok") & rows["cycles"].notna()]
        self._fixed = dict(fixed or {})

    def _default(self, axis: str, core: str) -> object:
        return self.results.provenance.get("axis_defaults", {}).get(core, {}).get(axis)

    @cached_property
    def _constant(self) -> dict[str, object]:
        """Further axes that have one value in every row."""
        rows, axes = self.measured, self.results.extra_axes
        return {axis: rows[axis].iloc[0] for axis in axes if rows[axis].nunique() == 1}

    @cached_property
    def source(self) -> str:
        """What every table and figure says of where its numbers come from."""
        provenance = self.results.provenance
        label = "model (an estimate of gem5's timing)" if self.engine == "model" else self.engine
        if self.engine == "gem5" and provenance:
            label += f" {provenance['engine_version']}"
        if provenance.get("recorded"):
            label += " (rvmod's recorded results)"
        changes = "".join(
            f", {axis} {value}"
            for axis, value in self._constant.items()
            if value not in (self._default(axis, core) for core in CORE_NAMES)
        )
        return f"Engine: {label}. Machine: {provenance.get('machine_name', 'unknown')}{changes}."

    @cached_property
    def _rows(self) -> pd.DataFrame:
        rows = self.measured
        for axis in self.results.extra_axes:
            if axis in self._fixed:
                rows = rows[rows[axis] == self._fixed[axis]]
            elif axis not in self._constant:
                usual = rows["core"].map({core: self._default(axis, core) for core in CORE_NAMES})
                rows = rows[rows[axis] == usual]
        return rows if self._fixed.keys() <= set(rows.columns) else rows.iloc[:0]

    @cached_property
    def _cycles(self) -> dict[tuple[object, ...], dict[tuple[int, int], int]]:
        """For each program, core and delays: the cycles by channels and by the size of p."""
        table: dict[tuple[object, ...], dict[tuple[int, int], int]] = {}
        for row in Results(self._rows, {}).records():
            program = Program(row["kernel"], row["word"], row["extension"], row["isa"])
            if program.kernel.startswith(_WITHOUT_WORDS) and "." not in program.kernel:
                program = replace(program, word="none", extension="none")
            delays = Delays(row["addmod_delay"], row["mulmod_delay"], row["mul_delay"])
            size = (row["channels"], row.get("modulus_bits") or 0)
            table.setdefault(_key(program, row["core"], delays), {})[size] = row["cycles"]
        return table

    @cached_property
    def modulus_bits(self) -> dict[int, int]:
        """The size of p that each number of RNS channels ran with, or 0 where it is unknown."""
        rows = self._rows[self._rows["kernel"].isin([PAPER_STOCK.kernel, TUNED_STOCK.kernel])]
        bits = rows["modulus_bits"].fillna(0) if "modulus_bits" in rows else [0] * len(rows)
        return dict(sorted(zip(map(int, rows["channels"]), map(int, bits), strict=True)))

    @property
    def sizes(self) -> list[int]:
        return list(self.modulus_bits)

    @property
    def headline_size(self) -> int:
        """The paper's 64 channels, or else the largest size that was run."""
        return 64 if 64 in self.sizes or not self.sizes else self.sizes[-1]

    def values(self, axis: str) -> list[int]:
        return sorted({int(value) for value in self._rows[axis]})

    def _found(
        self, program: Program, core: str, channels: int, delays: Delays
    ) -> tuple[int, int] | None:
        """The size of p and the cycles. Montgomery runs on the RNS kernels' p if it can."""
        sizes = self._cycles.get(_key(program, core, delays), {})
        wanted = self.modulus_bits.get(channels)
        same_p = [size for size in sizes if program == MONTGOMERY and size[1] == wanted != 0]
        size = max(same_p or (size for size in sizes if size[0] == channels), default=None)
        return None if size is None else (size[1], sizes[size])

    def cycles(
        self, program: Program, core: str, channels: int, delays: Delays = SHORT
    ) -> int | None:
        found = self._found(program, core, channels, delays)
        return found[1] if found else None

    def by_modulus_bits(self, program: Program, core: str) -> dict[int, int]:
        sizes = self._cycles.get(_key(program, core, SHORT), {})
        return {bits: cycles for (_, bits), cycles in sizes.items()}

    def montgomery_differs(self, core: str, channels: int) -> bool:
        """Whether plain Montgomery ran only with a word a channel, and so on another p."""
        found = self._found(MONTGOMERY, core, channels, SHORT)
        return found is not None and (not found[0] or found[0] != self.modulus_bits.get(channels))

    def ratio(
        self, slow: Program, fast: Program, core: str, channels: int, delays: Delays = SHORT
    ) -> float | None:
        above, below = (self.cycles(each, core, channels, delays) for each in (slow, fast))
        return above / below if above and below else None
