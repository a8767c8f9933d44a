"""Opens the engine that the user named."""

from rvmod.documents import chosen
from rvmod.engines.base import Engine
from rvmod.engines.gem5 import Gem5, find_gem5
from rvmod.engines.model import Model
from rvmod.engines.spike import Spike, find_spike
from rvmod.errors import InputError
from rvmod.isa.description import InstructionSet

ENGINES = ("model", "gem5", "spike")


def open_engine(
    name: str, described: InstructionSet, gem5: str | None = None, spike: str | None = None
) -> Engine:
    name = chosen("engine", name, ENGINES)
    for other, binary in (("gem5", gem5), ("spike", spike)):
        if binary is not None and name != other:
            raise InputError(
                f"--{other} names a binary, but the engine is {name}. Add --engine {other}."
            )
    if name == "gem5":
        return Gem5(described, find_gem5(gem5))
    return Spike(described, find_spike(spike)) if name == "spike" else Model(described)
