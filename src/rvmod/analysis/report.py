"""Writes everything that can be said of a set of results."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import matplotlib
from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from rich.console import Console
from rich.text import Text

from rvmod import paths
from rvmod.analysis import answer, applications, claims, paper_tables, worth_tables
from rvmod.analysis.break_even import Maps, break_even
from rvmod.analysis.figures import Figure, all_figures
from rvmod.analysis.selection import Selection
from rvmod.analysis.table import (
    Table,
    as_csv,
    as_latex,
    as_markdown,
    escape_latex,
    escape_markdown,
    print_table,
)
from rvmod.results.files import STATUSES
from rvmod.results.merging import read_recorded
from rvmod.results.reading import Results

# In the order of the report.
_NAMES = (
    *("tuned", "recorded-tuned", "break-even", "recorded-break-even"),
    *("applications", "claims"),
    *("table1", "table2", "table3", "delays", "configurations", "confirmation"),
    *("figure3", "figure4", "figure5", "figure6"),
)
_MOST_ROWS_ON_A_PAGE = 400
_UNDATED = {"png": None, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


@dataclass(frozen=True)
class Contents:
    """Each table and figure goes with the engine that measured it."""

    answer: list[str]
    tables: list[tuple[Table, str]]
    figures: list[tuple[Figure | Maps, str]]


def _own_contents(selection: Selection) -> Contents:
    maps = break_even(selection)
    makers = (
        claims.claims,
        paper_tables.table1,
        paper_tables.table2,
        paper_tables.table3,
        worth_tables.delays,
        worth_tables.tuned,
        applications.applications,
    )
    tables = [table for make in makers if (table := make(selection))]
    tables += [maps.table()] if maps else []
    names = {*selection.measured["word"], *selection.measured["kernel"]}
    is_left_out = any("." in name or name == "pmns-mul" for name in names)
    has_own_axes = selection.results.extra_axes and not selection.results.provenance.get("recorded")
    is_unusual = is_left_out or has_own_axes or not tables
    last = [worth_tables.configurations] if is_unusual else []
    tables += [table for make in (*last, worth_tables.confirmation) if (table := make(selection))]
    figures: list[Figure | Maps] = [*([maps] if maps else []), *all_figures(selection)]
    return Contents(
        answer.speedups(selection) + (answer.without_pipelining(maps) if maps else []),
        [(table, selection.engine) for table in tables],
        [(figure, selection.engine) for figure in figures],
    )


def gather(selection: Selection) -> Contents:
    """The paper's baseline is weak, so a study with no other one is set beside recorded results."""
    own = _own_contents(selection)
    names = {table.name for table, _ in own.tables}
    if "claims" not in names or names & {"tuned", "break-even"}:
        return own
    recorded = Selection(read_recorded(("tuned", "break-even")))
    if selection.results.provenance.get("machine") != recorded.results.provenance["machine"]:
        own.answer.append("The paper's baseline is weak. The study `tuned` has good stock code.")
        return own
    tuned, maps = worth_tables.tuned(recorded), break_even(recorded)
    assert tuned is not None and maps is not None
    maps = replace(maps, name="recorded-break-even")
    own.answer.append(
        f"That baseline is weak. What follows is not from this sweep. {recorded.source}"
    )
    own.answer.extend([*answer.speedups(recorded)[2:], *answer.without_pipelining(maps)])
    own.tables.extend([(replace(tuned, name="recorded-tuned"), "gem5"), (maps.table(), "gem5")])
    own.figures.append((maps, "gem5"))
    return own


def _emptied(folder: Path, suffixes: Sequence[str]) -> Path:
    """What an earlier study left here must not pass for this one's."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in _NAMES:
        for suffix in suffixes:
            (folder / f"{name}.{suffix}").unlink(missing_ok=True)
    return folder


def write_tables(contents: Contents, out: Path) -> None:
    folder = _emptied(out / "tables", ("md", "csv", "tex"))
    for table, engine in contents.tables:
        if table.name != "claims":  # its sentences are too wide, and Table 1 has its numbers
            print_table(table, Console())
        forms = {
            "md": f"**{escape_markdown(table.title)}**\n\n{as_markdown(table)}",
            "csv": as_csv(table, engine),
            "tex": as_latex(table),
        }
        for suffix, text in forms.items():
            (folder / f"{table.name}.{suffix}").write_text(text, encoding="utf-8")


def write_figures(contents: Contents, out: Path) -> None:
    folder = _emptied(out / "figures", (*_UNDATED, "csv"))
    for figure, engine in contents.figures:
        canvas = figure.draw()
        # A fixed salt and no date, so that the same results give the same file.
        with matplotlib.rc_context({"svg.hashsalt": "rvmod"}):
            for suffix, metadata in _UNDATED.items():
                canvas.savefig(folder / f"{figure.name}.{suffix}", dpi=150, metadata=metadata)
                canvas.set_layout_engine("none")  # one layout serves every format
        (folder / f"{figure.name}.csv").write_text(as_csv(figure.data(), engine), "utf-8")


def _tally(results: Results) -> str:
    counts = results.rows["status"].value_counts()
    return ", ".join(f"{counts.get(status, 0):,} {status}" for status in STATUSES)


def _cautions(results: Results, contents: Contents) -> Iterator[str]:
    if (results.rows["status"] == "failed").any() or not contents.tables:
        yield f"Only rows that are ok and have cycles are used. These results: {_tally(results)}."
    yield from (table.notes[0] for table, _ in contents.tables if table.name == "confirmation")
    if warnings := [text for text in results.rows.get("warning", ()) if text]:
        yield (
            f"{len(warnings):,} rows carry a warning, such as: {warnings[0]}. "
            "Check them with --confirm."
        )


def _provenance(results: Results) -> Iterator[tuple[str, str]]:
    yield "Configurations", _tally(results)
    if not results.provenance:
        yield "Versions", "unknown: there is no provenance.json beside results.csv"
        return
    known = results.provenance
    yield "Study", f"{known['study']}, run by rvmod {known['rvmod']}"
    yield "Engine", f"{known['engine']} {known['engine_version']}"
    yield "SHA-256 of its binary", known["engine_sha256"]
    for isa, version in known["compilers"].items():
        yield f"Compiler for {isa}", f"{version}, with {known['compiler_flags'][isa]}"
    yield "To repeat a row", "rvmod replay DIR ROW, with results.csv and provenance.json in DIR"


def make_report(results: Results, out: Path) -> None:
    selection = Selection(results)
    contents = gather(selection)
    write_tables(contents, out)
    write_figures(contents, out)
    sentences = [*contents.answer, *_cautions(results, contents)]

    environment = Environment(
        loader=FileSystemLoader(paths.ANALYSIS / "templates"),
        autoescape=select_autoescape(["html.jinja"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "markdown": escape_markdown,
        "latex": escape_latex,
        "as_markdown": as_markdown,
        "as_latex": as_latex,
        "svg": lambda name: base64.b64encode((out / f"figures/{name}.svg").read_bytes()).decode(),
    }
    parts: list[Table | Figure | Maps] = [
        *(table.first_rows(_MOST_ROWS_ON_A_PAGE) for table, _ in contents.tables),
        *(figure for figure, _ in contents.figures),
    ]
    for name in ("report.html", "report.md", "report.tex"):
        page = environment.get_template(f"{name}.jinja").render(
            source=selection.source,
            answer=sentences,
            parts=sorted(parts, key=lambda part: _NAMES.index(part.name)),
            provenance=list(_provenance(results)),
            known=results.provenance,
        )
        (out / name).write_text(page, encoding="utf-8")
    Console().print(Text("\n".join(["", *sentences, "", f"The report is {out / 'report.html'}"])))
