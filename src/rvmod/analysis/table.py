"""A table of results, and its forms as terminal text, Markdown, CSV and LaTeX."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import rich.box
import rich.table
from rich.console import Console, Group
from rich.text import Text

from rvmod.results.cells import as_text_cell

Cell = str | int | float | None

_WIDEST_LATEX_CELL = 40
_LATEX_ROWS_A_PAGE = 50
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


def one_line(text: str) -> str:
    """A user's name may hold a line break, or a code that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _shown(cell: Cell) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, float):
        return f"{cell:.2f}"
    return f"{cell:,}" if isinstance(cell, int) else one_line(cell)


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
            not any(cell and isinstance(cell, str) for cell in column)
            for column in zip(*self.rows, strict=True)
        ]

    def first_rows(self, count: int) -> "Table":
        if len(self.rows) <= count:
            return self
        note = f"All {len(self.rows):,} rows are in tables/{self.name}.csv."
        return replace(self, rows=self.rows[:count], notes=[*self.notes, note])

    def without_middle(self, count: int) -> "Table":
        """At most `count` rows, of which one marks the gap."""
        if len(self.rows) <= count:
            return self
        last = count // 2
        gap = ["...", *[""] * (len(self.headings) - 1)]
        return replace(self, rows=[*self.rows[: count - 1 - last], gap, *self.rows[-last:]])

    def without_empty_columns(self) -> "Table":
        kept = [at for at in range(len(self.headings)) if any(row[at] for row in self.rows)]
        rows = [[row[at] for at in kept] for row in self.rows]
        return replace(self, headings=[self.headings[at] for at in kept], rows=rows)


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*|<>\[\]&]|(?<!\w)_|_(?!\w))", r"\\\1", one_line(text))


def escape_latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in one_line(text))


def print_grid(table: Table, console: Console) -> None:
    widths = (
        max(map(len, column)) + 2 for column in zip(table.headings, *table.cells, strict=True)
    )
    fits = sum(widths) <= console.width + 2
    grid = rich.table.Table(
        box=rich.box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 1, 0, 0)
    )
    for place, (heading, numeric) in enumerate(zip(table.headings, table.numeric, strict=True)):
        widest = max(len(row[place]) for row in table.cells)
        width = max(widest, *map(len, [heading] if fits else heading.split()))
        grid.add_column(Text(heading), justify="right" if numeric else "left", width=width)
    for row in table.cells:
        grid.add_row(*map(Text, row))
    # A number is never cut short to fit a narrow terminal.
    Console(file=console.file, width=10_000).print(grid)


def print_table(table: Table, console: Console, most_rows: int = 60) -> None:
    table = table.first_rows(most_rows)
    console.print(Group(Text(), Text(table.title, "bold"), Text(table.source, "dim")))
    print_grid(table, console)
    console.print(Group(*(Text(note, "dim") for note in table.notes)))


def markdown_grid(table: Table, escape: Callable[[str], str] = escape_markdown) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(escape, cells))} |\n"

    rule = "".join("--:|" if numeric else "---|" for numeric in table.numeric)
    return line(table.headings) + f"|{rule}\n" + "".join(map(line, table.cells))


def as_markdown(table: Table) -> str:
    return f"{markdown_grid(table)}\n{escape_markdown(' '.join([table.source, *table.notes]))}\n"


def as_csv(table: Table, engine: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["engine", *table.headings])
    writer.writerows([engine, *map(as_text_cell, row)] for row in table.rows)
    return text.getvalue()


def _latex_column(table: Table, place: int) -> str:
    """Sentences and long headings are wrapped."""
    widest = max(len(row[place]) for row in table.cells)
    wanted = max(widest, *map(len, table.headings[place].split()))
    if wanted > _WIDEST_LATEX_CELL or len(table.headings[place]) > wanted + 4:
        side = "raggedleft" if table.numeric[place] else "raggedright"
        return f">{{\\{side}\\arraybackslash}}p{{{min(wanted, _WIDEST_LATEX_CELL) * 0.55:.1f}em}}"
    return "r" if table.numeric[place] else "l"


def as_latex(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        # The braces keep a leading * from being read as part of the \\ before it.
        return f"{{}}{' & '.join(map(escape_latex, cells))} \\\\\n"

    columns = "".join(_latex_column(table, place) for place in range(len(table.headings)))
    title = re.sub(r"^(?=Table \d)", "As the paper's ", table.title)  # LaTeX numbers it too
    caption = escape_latex(" ".join([f"{title}.", table.source, *table.notes]))
    pages = []
    for start in range(0, len(table.rows), _LATEX_ROWS_A_PAGE):
        heading = f"\\caption{{{caption}}}\n\\label{{tab:{table.name}}}\n" if start == 0 else ""
        body = "".join(map(line, table.cells[start : start + _LATEX_ROWS_A_PAGE]))
        pages.append(
            f"\\begin{{table}}[htbp]\n\\centering\n{heading}"
            "\\begin{adjustbox}{max width=\\linewidth, max totalheight=0.8\\textheight}\n"
            f"\\begin{{tabular}}{{{columns}}}\n\\toprule\n{line(table.headings)}\\midrule\n"
            f"{body}\\bottomrule\n\\end{{tabular}}\n\\end{{adjustbox}}\n\\end{{table}}\n"
        )
    return "% Needs \\usepackage{adjustbox,array,booktabs}.\n" + "".join(pages)
