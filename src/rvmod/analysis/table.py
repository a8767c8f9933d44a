"""A table of results, and its forms as terminal text, Markdown, CSV and LaTeX."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import rich.box
import rich.table
from rich.console import Console, Group
from rich.text import Text

from rvmod.results.files import as_text_cell

Cell = str | int | float | None

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "–": "--",
}


def _shown(cell: Cell) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, float):
        return f"{cell:.2f}"
    return f"{cell:,}" if isinstance(cell, int) else cell


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str
    source: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()

    @cached_property
    def cells(self) -> list[list[str]]:
        return [[_shown(cell) for cell in row] for row in self.rows]

    @cached_property
    def numeric(self) -> list[bool]:
        return [
            not any(isinstance(cell, str) for cell in column)
            for column in zip(*self.rows, strict=True)
        ]


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*|<>\[\]&]|(?<!\w)_|_(?!\w))", r"\\\1", text)


def escape_latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in text)


def print_table(table: Table, console: Console, most_rows: int = 60) -> None:
    grid = rich.table.Table(
        box=rich.box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 1, 0, 0)
    )
    for place, (heading, numeric) in enumerate(zip(table.headings, table.numeric, strict=True)):
        widest = max(len(row[place]) for row in table.cells)
        width = max(widest, *map(len, heading.split()))
        grid.add_column(Text(heading), justify="right" if numeric else "left", width=width)
    for row in table.cells[:most_rows]:
        grid.add_row(*map(Text, row))
    notes = list(table.notes)
    if len(table.rows) > most_rows:
        notes.append(f"All {len(table.rows):,} rows are in tables/{table.name}.csv.")
    console.print(Group(Text(), Text(table.title, "bold"), Text(table.source, "dim")))
    # A number is never cut short to fit a narrow terminal.
    Console(file=console.file, width=10_000).print(grid)
    console.print(Group(*(Text(note, "dim") for note in notes)))


def as_markdown(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(escape_markdown, cells))} |\n"

    rule = "".join("--:|" if numeric else "---|" for numeric in table.numeric)
    body = line(table.headings) + f"|{rule}\n" + "".join(map(line, table.cells))
    return f"{body}\n{escape_markdown(' '.join([table.source, *table.notes]))}\n"


def as_csv(table: Table, engine: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["engine", *table.headings])
    writer.writerows([engine, *map(as_text_cell, row)] for row in table.rows)
    return text.getvalue()


def as_latex(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"{' & '.join(map(escape_latex, cells))} \\\\\n"

    columns = "".join("r" if numeric else "l" for numeric in table.numeric)
    caption = escape_latex(" ".join([f"{table.title}.", table.source, *table.notes]))
    return (
        "% Needs \\usepackage{booktabs,adjustbox}.\n"
        f"\\begin{{table}}\n\\centering\n\\caption{{{caption}}}\n\\label{{tab:{table.name}}}\n"
        "\\begin{adjustbox}{max width=\\linewidth}\n"
        f"\\begin{{tabular}}{{{columns}}}\n\\toprule\n{line(table.headings)}\\midrule\n"
        f"{''.join(map(line, table.cells))}\\bottomrule\n\\end{{tabular}}\n"
        "\\end{adjustbox}\n\\end{table}\n"
    )
