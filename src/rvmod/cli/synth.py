"""`rvmod synth`: the delay and area of circuits."""

from pathlib import Path
from typing import Annotated

import typer

from rvmod.cli.options import IsaFiles, Jobs
from rvmod.errors import InputError

_ESTIMATED = (
    "An estimated delay cuts the circuit's logic evenly into stages of that clock, and its area "
    "allows for their registers."
)


def synth(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...",
            help="Shipped circuits or described instructions. "
            "[default: the instructions of --isa, or else every shipped circuit]",
        ),
    ] = None,
    out: Annotated[
        Path, typer.Option("--out", metavar="DIR", help="For the table, figure and netlists.")
    ] = Path("results/synth"),
    isa: IsaFiles = None,
    liberty: Annotated[
        Path | None,
        typer.Option("--liberty", metavar="FILE", help="The cells. [default: Debian's osu018]"),
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Map circuits onto standard cells, and measure their delay and area."""
    from rvmod.cli.progress import progress_bar
    from rvmod.hardware import output, synthesis
    from rvmod.hardware.mapping import open_library
    from rvmod.hardware.measurements import FILE_NAME
    from rvmod.isa.description import load_instructions
    from rvmod.toolchain.cores import available_cores

    wanted = synthesis.candidates(names or [], load_instructions(isa or []))
    synthesis.require_tools()
    library = open_library(liberty)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {out}: {error.strerror}.") from error
    typer.echo(f"Simulating and mapping {len(wanted)} circuits on {library.name}", err=True)
    with progress_bar("Synthesising") as progress:
        done = synthesis.synthesise(wanted, library, jobs or available_cores(), progress)
    output.write_folder(out, done, library)

    rows = [each.measurement for each in done]
    width = max(len(row.circuit) for row in rows)
    print(f"{'circuit':{width}}  delay  interval   area  path_ns")
    for row in rows:
        figures = f"{row.delay:5}  {row.interval:8}  {row.area:5.2f}  {row.path_ns:7.3f}"
        print(f"{row.circuit:{width}}  {figures}  {row.basis}")
    print(
        f"\nDelays are cycles of {rows[0].path_ns:.3f} ns, the multiplier's clock, and areas are "
        f"in multipliers. {output.CAVEAT}"
    )
    if any(row.basis == "estimated" for row in rows):
        print(_ESTIMATED)
    print(f"Wrote {out / FILE_NAME} and {out / output.FIGURE}.")
