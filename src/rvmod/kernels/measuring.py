"""The program that measures a kernel, and the reading and checking of what it reports."""

import functools
import operator
import shlex
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rvmod import paths
from rvmod.errors import RunError
from rvmod.kernels import user_kernels
from rvmod.kernels.building import Builder, symbols
from rvmod.kernels.catalog import Variant
from rvmod.kernels.workloads import make_workload, seeded_inputs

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
    is_right: Callable[[Sequence[int]], bool]  # given the words of its result
    oracle: str  # what the result is compared with
    work: int  # grows as its running time does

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
        if not self.is_right(words[2:]):
            raise RunError(f"wrong result: it differs from {self.oracle}")
        return Measurement(cycles=words[0], instructions=words[1])


def build_measured(variant: Variant, builder: Builder) -> MeasuredProgram:
    """The variant's compiler flags reach its kernel, and not the code that times it."""
    kernel = builder.compile(variant.source, [*variant.definitions, *shlex.split(variant.cflags)])
    objects, rounds = [kernel, builder.compile(MEASURE)], rounds_for(variant.channels)
    if isinstance(variant.kernel, Path) and "rvmod_rns_mul" not in symbols(kernel):
        source = user_kernels.workload_source(variant, symbols(kernel), rounds)
        answer = user_kernels.native_answer(variant, builder, source)
        oracle = f"{answer:#x}, which the same file gives natively"
        is_right = functools.partial(operator.eq, [answer])
        return MeasuredProgram(
            builder.program(objects, source), is_right, oracle, user_kernels.WORK
        )
    p, x, y = seeded_inputs(variant.modulus_bits)
    workload = make_workload(variant, p)
    return MeasuredProgram(
        builder.program(objects, workload.source(x, y, rounds)),
        functools.partial(workload.is_right, x=x, y=y, rounds=rounds),
        "the big-integer answer",
        rounds * (workload.size + 16) ** 2,
    )
