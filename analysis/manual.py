"""Writes the manual's tables and figure from the recorded results: python analysis/manual.py

A table stands between `<!-- NAME -->` and `<!-- end -->`, where NAME is a function of this file,
or of a manual_*.py beside it.
"""

import re
import runpy
from collections.abc import Callable, Sequence
from pathlib import Path

from rvmod import paths
from rvmod.analysis.contest.entries import recorded_contest
from rvmod.analysis.contest.figure import front
from rvmod.analysis.labels import CORE_NAMES
from rvmod.analysis.paper.applications import applications
from rvmod.analysis.paper.break_even import break_even
from rvmod.analysis.paper.selection import (
    MONTGOMERY,
    RIVALS,
    TUNED_INSTRUCTION,
    TUNED_STOCK,
    Kernel,
    Selection,
    textbook,
)
from rvmod.analysis.table import Cell, Table, markdown_grid
from rvmod.results.merging import read_recorded

CHANNELS = 64
FORMS = {
    "four-register.h": "four registers (Xmodarith)",
    "three-register.h": "three registers, modulus in a state register",
    "fused.h": "three registers and `macmod` (delay 5)",
    "folding.h": "`mul`, `mulhu`, `pmfold` (3) and `pmadd` (2)",
}


def _grid(headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    return markdown_grid(Table("", "", "", headings, rows), escape=str)


def assumed_speedups() -> str:
    recorded = Selection(read_recorded())
    rows: list[list[Cell]] = [
        [rival, *(recorded.ratio(*pair, core, CHANNELS) for core in CORE_NAMES)]
        for rival, pair in RIVALS.items()
    ]
    return _grid(["speedup over", "Minor (in order)", "O3 (out of order)"], rows)


def cycles() -> str:
    recorded = Selection(read_recorded())
    papers = [
        textbook(word, extension)
        for word in ("modulo", "pseudo-mersenne", "instruction")
        for extension in ("szabo-tanaka", "kawamura")
    ]
    programs = [*papers, papers[3].on("x86"), TUNED_STOCK, TUNED_INSTRUCTION, MONTGOMERY]
    rows: list[list[Cell]] = [
        [
            f"`{each.kernel}`" + ("" if each == MONTGOMERY else f", {each}"),
            *(recorded.cycles(each, core, CHANNELS) for core in CORE_NAMES),
        ]
        for each in programs
    ]
    return _grid(["cycles", *CORE_NAMES.values()], rows)


def longest_delays() -> str:
    maps = break_even(Selection(read_recorded()))
    assert maps is not None
    return markdown_grid(maps.table())


def whole_operations() -> str:
    table = applications(Selection(read_recorded()))
    assert table is not None
    return markdown_grid(table)


def _forms(kernel: str, forms: dict[str, str]) -> str:
    recorded = Selection(read_recorded(["variants"]))
    usual, rows = Kernel(kernel, "four-register.h", "kawamura"), []
    for word, name in forms.items():
        row: list[Cell] = [name]
        for core in CORE_NAMES:
            program = Kernel(kernel, word, "kawamura")
            row += [
                recorded.cycles(program, core, CHANNELS),
                recorded.ratio(usual, program, core, CHANNELS),
            ]
        rows.append(row)
    return _grid(["form", "Minor", "speedup", "O3", "speedup"], rows)


def forms_in_the_papers_kernel() -> str:
    return _forms("rns-mul", FORMS)


def forms_in_the_tuned_kernel() -> str:
    own = {
        "pseudo-mersenne": "stock RV64, its own kernel",
        "instruction": "Xmodarith, its own kernel",
    }
    return _forms("rns-mul-tuned", FORMS | own)


def pages() -> list[Path]:
    return [paths.ROOT / "README.md", *sorted((paths.ROOT / "docs").glob("*.md"))]


def with_current_tables(text: str) -> str:
    makers = dict(globals())
    for file in sorted(Path(__file__).parent.glob("manual_*.py")):
        makers = runpy.run_path(str(file)) | makers

    def filled(found: re.Match[str]) -> str:
        make: Callable[[], str] = makers[found[1]]
        return f"<!-- {found[1]} -->\n{make()}<!-- end -->"

    return re.sub(r"<!-- (\w+) -->\n.*?<!-- end -->", filled, text, flags=re.DOTALL)


if __name__ == "__main__":
    for page in pages():
        page.write_text(with_current_tables(page.read_text()))
    front(recorded_contest()).draw().savefig(paths.ROOT / "docs" / "contest.png", dpi=100)
