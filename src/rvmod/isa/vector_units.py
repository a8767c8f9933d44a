"""How the width of the vector datapath sets the timing of the vector units."""

from rvmod.documents import Document
from rvmod.isa.instruction import InstructionSet
from rvmod.isa.steps import WORD_BITS


def _datapath_bits(machine: Document) -> int:
    return int(min(machine["vector"]["vlen"], machine["vector"]["datapath_bits"]))


def lanes(machine: Document) -> int:
    """How many 64-bit circuits each vector unit holds."""
    return _datapath_bits(machine) // WORD_BITS


def with_beats(machine: Document, described: InstructionSet) -> Document:
    """A resolved machine, with each vector unit's delay and interval for a whole register.

    A register passes through a unit in beats, and can be read once its last beat is done.
    """
    beats = machine["vector"]["vlen"] // _datapath_bits(machine)

    def stretched(unit: Document) -> Document:
        delay = unit["delay"] + (beats - 1) * unit["interval"]
        return unit | {"delay": delay, "interval": beats * unit["interval"]}

    vector_units = described.vector_units
    units = {
        name: stretched(unit) if name in vector_units else unit
        for name, unit in machine["units"].items()
    }
    return machine | {"units": units}
