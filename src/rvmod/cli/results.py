"""The commands that work on results folders, apart from the report."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rvmod.cli.options import Gem5Binary, SpikeBinary
from rvmod.errors import InputError, RunError


def _said(status: str, cycles: int | None, instructions: int | None, reason: str) -> str:
    counts = {"cycles": cycles, "instructions": instructions}
    return ", ".join(
        [status, *(f"{n:,} {name}" for name, n in counts.items() if n), *filter(None, [reason])]
    )


def replay(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    row: Annotated[int, typer.Argument(help="Of results.csv; 1 is the first below the header.")],
    gem5: Gem5Binary = None,
    spike: SpikeBinary = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Gets a folder row-N. [default: DIR/replay]")
    ] = None,
) -> None:
    """Run one row again, and print its exact command."""
    from rvmod.experiments.replay import replay_row
    from rvmod.results.reading import read_results

    results = read_results(folder)
    if not 1 <= row <= len(results.rows):
        raise InputError(f"{folder} has rows 1 to {len(results.rows):,}, so there is no row {row}.")
    (stored,) = results.records(slice(row - 1, row))
    print(", ".join(f"{axis} {stored[axis]}" for axis in ("engine", *results.identity)), flush=True)
    beside = folder.parent if folder.is_file() else folder
    kept = ((out or beside / "replay") / f"row-{row}").resolve()
    again = replay_row(results, stored, kept, gem5, spike)
    now = (again.outcome.status, again.outcome.cycles, again.outcome.instructions)
    before = (stored["status"], stored["cycles"], stored["instructions"])
    print(again.command or "There is no program to run.")
    print(f"stored: {_said(*before, stored.get('reason', ''))}")
    print(f"now:    {_said(*now, again.outcome.reason)}")
    for name in again.changed:
        print(f"note: {name} is not the one that made the row.", file=sys.stderr)
    if again.outcome.status == "failed":
        raise RunError(f"row {row} fails.\n{again.outcome.log}".rstrip())
    if now != before:
        raise RunError(f"row {row} no longer gives what is stored.")


def merge(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Rows that it has already are kept.")],
) -> None:
    """Join results folders that were measured in the same way."""
    from rvmod.results.merging import merge_folders

    print(f"{len(merge_folders(folders, out).rows):,} rows in {out / 'results.csv'}")


def compare(
    first: Annotated[Path, typer.Argument(metavar="A")],
    second: Annotated[Path, typer.Argument(metavar="B")],
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every pair.")] = None,
) -> None:
    """Set the cycles of two results folders side by side."""
    from rich.console import Console

    from rvmod.analysis import comparison
    from rvmod.analysis.table import as_csv, print_table
    from rvmod.results.reading import read_results

    compared = comparison.Comparison(read_results(first), read_results(second))
    for table in compared.tables():
        print_table(table, Console())
    if csv:
        csv.write_text(as_csv(compared.every_pair(), compared.engines), encoding="utf-8")
