"""The program that measures a kernel, and the reading and checking of what it reports."""

import struct
from dataclasses import dataclass
from pathlib import Path

from rvmod import paths
from rvmod.errors import RunError
from rvmod.kernels.building import Builder
from rvmod.kernels.catalog import Variant
from rvmod.kernels.workloads import Workload, make_workload, modulus_bits, seeded_inputs

MEASURE = paths.KERNELS / "programs" / "measure.c"


def rounds_for(channels: int) -> int:
    """All but the last warm the machine. Short loops take the predictor more runs to learn."""
    return max(4, min(16, 256 // channels))


@dataclass(frozen=True)
class Measurement:
    cycles: int
    instructions: int


@dataclass(frozen=True)
class MeasuredProgram:
    path: Path
    workload: Workload
    x: int
    y: int
    rounds: int

    def read(self, output: bytes) -> Measurement:
        """Raises RunError unless the record is whole and its result is the right one."""
        count, ragged = divmod(len(output), 8)
        if ragged or count < 4:
            raise RunError(f"the program wrote {len(output)} bytes, which is not a record")
        *words, checksum = struct.unpack(f"<{count}Q", output)
        expected = 1
        for word in words:
            expected = (31 * expected + word) % (1 << 64)
        if checksum != expected:
            raise RunError("the program's record is damaged: its checksum does not match")
        if not self.workload.is_right(words[2:], self.x, self.y, self.rounds):
            raise RunError("wrong result: the product differs from the big-integer answer")
        return Measurement(cycles=words[0], instructions=words[1])


def build_measured(variant: Variant, builder: Builder) -> MeasuredProgram:
    p, x, y = seeded_inputs(modulus_bits(variant))
    workload, rounds = make_workload(variant, p), rounds_for(variant.channels)
    objects = [builder.compile(variant.source, variant.definitions), builder.compile(MEASURE)]
    path = builder.program(objects, workload.source(x, y, rounds))
    return MeasuredProgram(path, workload, x, y, rounds)
