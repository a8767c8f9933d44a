"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rvmod.errors import InputError

if TYPE_CHECKING:
    from rvmod.engines.base import Engine
    from rvmod.isa.description import InstructionSet

ENGINES = ("model", "gem5", "spike")

EngineName = Annotated[
    str, typer.Option("--engine", metavar="|".join(ENGINES), help="What runs the programs.")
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


def chosen(what: str, word: str, choices: tuple[str, ...]) -> str:
    from rvmod.documents import choose

    try:
        return choose(what, word, choices)
    except ValueError as error:
        raise InputError(str(error)) from error


def open_engine(
    name: str, described: "InstructionSet", gem5: str | None, spike: str | None
) -> "Engine":
    from rvmod.engines.gem5 import Gem5, find_gem5
    from rvmod.engines.model import Model
    from rvmod.engines.spike import Spike, find_spike

    name = chosen("engine", name, ENGINES)
    for other, binary in (("gem5", gem5), ("spike", spike)):
        if binary is not None and name != other:
            raise InputError(
                f"--{other} names a binary, but the engine is {name}. Add --engine {other}."
            )
    if name == "gem5":
        return Gem5(described, find_gem5(gem5))
    return Spike(described, find_spike(spike)) if name == "spike" else Model(described)
