"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

EngineName = Annotated[
    str, typer.Option("--engine", metavar="model|gem5|spike", help="What runs the programs.")
]
Gem5Binary = Annotated[
    str | None, typer.Option("--gem5", metavar="BINARY", help="A patched gem5. [default: $GEM5]")
]
SpikeBinary = Annotated[
    str | None, typer.Option("--spike", metavar="BINARY", help="[default: $SPIKE, or the wheel]")
]
Jobs = Annotated[
    int | None, typer.Option("--jobs", min=1, metavar="N", help="[default: one a core]")
]
IsaFiles = Annotated[
    list[Path] | None, typer.Option("--isa", metavar="FILE", help="Describes further instructions.")
]
MachineFile = Annotated[
    Path | None, typer.Option("--machine", metavar="FILE", help="A machine description.")
]
