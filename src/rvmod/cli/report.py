from pathlib import Path
from typing import Annotated

import typer


def report(
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIR]", help="A sweep's results. [default: the recorded gem5 results]"
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write. [default: DIR, or results/recorded]"),
    ] = None,
) -> None:
    """Print the speedup tables, and write them, the figures and report.html."""
    from rvmod.analysis.report import make_report
    from rvmod.results.merging import read_recorded
    from rvmod.results.reading import read_results

    results = read_results(folder) if folder else read_recorded()
    beside = folder.parent if folder and folder.is_file() else folder
    make_report(results, out or beside or Path("results/recorded"))
