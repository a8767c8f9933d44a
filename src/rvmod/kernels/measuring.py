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
from rvmod.kernels.workloads import Workload, make_workload, seeded_inputs
from rvmod.toolchain.cache import cached

MEASURE = paths.KERNELS / "programs" / "measure.c"

_BIG_INTEGERS = "the big-integer answer"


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


def _chain(
    workload: Workload, objects: Sequence[Path], variant: Variant, builder: Builder
) -> MeasuredProgram:
    _, x, y = seeded_inputs(variant.modulus_bits)
    rounds = rounds_for(variant.channels)
    return MeasuredProgram(
        builder.program([*objects, builder.compile(MEASURE)], workload.source(x, y, rounds)),
        functools.partial(workload.is_right, x=x, y=y, rounds=rounds),
        _BIG_INTEGERS,
        rounds * (workload.size + 16) ** 2,
    )


def _own_kernel(kernel: Path, variant: Variant, builder: Builder) -> MeasuredProgram:
    source = user_kernels.workload_source(variant, symbols(kernel), rounds_for(variant.channels))
    answer = user_kernels.native_answer(variant, builder, source)
    return MeasuredProgram(
        builder.program([kernel, builder.compile(MEASURE)], source),
        functools.partial(operator.eq, [answer]),
        f"{answer:#x}, which the same file gives natively",
        user_kernels.WORK,
    )


def build_measured(variant: Variant, builder: Builder) -> MeasuredProgram:
    """The variant's compiler flags reach its kernel, and not the code that times it."""
    arguments = [*variant.definitions, *shlex.split(variant.cflags)]
    # The modules for these two load FLINT, which a study of RNS products does not need.
    if variant.operation != "mul":
        from rvmod.kernels.applications import make_application

        whole = make_application(variant)
        objects = [builder.compile(source, arguments) for source in whole.sources]
        path = builder.program([*objects, builder.compile(MEASURE)], whole.text)
        return MeasuredProgram(path, whole.is_right, _BIG_INTEGERS, whole.work)
    if variant.system == "pmns":
        from rvmod.kernels.pmns_workload import PmnsWorkload

        workload = PmnsWorkload(variant.modulus_bits)
        text = workload.kernel_source()
        source = cached("pmns-kernels", [text], lambda to: (to / "pmns.c").write_text(text))
        return _chain(workload, [builder.compile(source / "pmns.c", arguments)], variant, builder)
    kernel = builder.compile(variant.source, arguments)
    if isinstance(variant.kernel, Path) and "rvmod_rns_mul" not in symbols(kernel):
        return _own_kernel(kernel, variant, builder)
    p, _, _ = seeded_inputs(variant.modulus_bits)
    return _chain(make_workload(variant, p), [kernel], variant, builder)
