"""Writes everything that can be said of a set of results."""

import base64
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from rich.console import Console
from rich.text import Text

from rvmod import paths
from rvmod.analysis import paper_tables, worth_tables
from rvmod.analysis.figures import Figure, all_figures, draw
from rvmod.analysis.selection import NAMES, Selection
from rvmod.analysis.table import Table, as_csv, as_latex, as_markdown, escape_markdown, print_table
from rvmod.results.files import STATUSES
from rvmod.results.reading import Results

_TABLE_NAMES = ("tuned", "table1", "table2", "table3", "delays", "configurations", "confirmation")
_FIGURE_NAMES = ("figure3", "figure4", "figure5", "figure6", "tuned")


def all_tables(selection: Selection) -> list[Table]:
    makers = (
        paper_tables.table1,
        paper_tables.table2,
        paper_tables.table3,
        worth_tables.delays,
        worth_tables.tuned,
    )
    tables = [table for make in makers if (table := make(selection))]
    has_own_words = not set(selection.measured["word"]) <= {*NAMES, "none"}
    is_unusual = has_own_words or selection.results.extra_axes or not tables
    if is_unusual and (everything := worth_tables.configurations(selection)):
        tables.append(everything)
    if confirmed := worth_tables.confirmation(selection):
        tables.append(confirmed)
    return tables


def _emptied(folder: Path, names: tuple[str, ...], suffixes: tuple[str, ...]) -> Path:
    """What an earlier study left here must not pass for this one's."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        for suffix in suffixes:
            (folder / f"{name}.{suffix}").unlink(missing_ok=True)
    return folder


def write_tables(selection: Selection, out: Path) -> list[Table]:
    folder = _emptied(out / "tables", _TABLE_NAMES, ("md", "csv", "tex"))
    tables = all_tables(selection)
    for table in tables:
        print_table(table, Console())
        forms = {
            "md": f"**{escape_markdown(table.title)}**\n\n{as_markdown(table)}",
            "csv": as_csv(table, selection.engine),
            "tex": as_latex(table),
        }
        for suffix, text in forms.items():
            (folder / f"{table.name}.{suffix}").write_text(text, encoding="utf-8")
    return tables


def write_figures(selection: Selection, out: Path) -> list[Figure]:
    folder = _emptied(out / "figures", _FIGURE_NAMES, ("png", "svg", "csv"))
    figures = all_figures(selection)
    for figure in figures:
        draw(figure, [folder / f"{figure.name}.{suffix}" for suffix in ("png", "svg")])
        (folder / f"{figure.name}.csv").write_text(as_csv(figure.data(), selection.engine), "utf-8")
    return figures


def _tally(results: Results) -> str:
    counts = results.rows["status"].value_counts()
    return ", ".join(f"{counts.get(status, 0):,} {status}" for status in STATUSES)


def _provenance(results: Results) -> Iterator[tuple[str, str]]:
    yield "Configurations", _tally(results)
    if not results.provenance:
        yield "Versions", "unknown: there is no provenance.json beside results.csv"
        return
    known = results.provenance
    yield "Study", f"{known['study']}, run by rvmod {known['rvmod']}"
    yield "Engine", f"{known['engine']} {known['engine_version']}"
    yield "Machine", f"{known['machine_name']} (every value is in provenance.json)"
    for isa, version in known["compilers"].items():
        yield f"Compiler for {isa}", f"{version}, with {known['compiler_flags'][isa]}"


def make_report(results: Results, out: Path) -> None:
    selection = Selection(results)
    tables = write_tables(selection, out)
    figures = write_figures(selection, out)
    answer = worth_tables.answer(selection)
    if (results.rows["status"] == "failed").any() or not tables:
        answer.append(
            f"Only rows that are ok and have cycles are used. These results: {_tally(results)}."
        )

    answer += [table.notes[0] for table in tables if table.name == "confirmation"]
    if warnings := [text for text in results.rows.get("warning", ()) if text]:
        answer.append(
            f"{len(warnings):,} rows carry a warning, such as: {warnings[0]}. "
            "Check them with --confirm."
        )

    environment = Environment(
        loader=FileSystemLoader(paths.ANALYSIS / "templates"),
        autoescape=select_autoescape(["html.jinja"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"markdown": escape_markdown, "as_markdown": as_markdown}
    images = [
        base64.b64encode((out / "figures" / f"{each.name}.svg").read_bytes()).decode()
        for each in figures
    ]
    for name in ("report.html", "report.md"):
        page = environment.get_template(f"{name}.jinja").render(
            source=selection.source,
            answer=answer,
            tables=sorted(tables, key=lambda table: _TABLE_NAMES.index(table.name)),
            figures=list(zip(figures, images, strict=True)),
            provenance=list(_provenance(results)),
        )
        (out / name).write_text(page, encoding="utf-8")
    Console().print(Text("\n".join(["", *answer, "", f"The report is {out / 'report.html'}"])))
