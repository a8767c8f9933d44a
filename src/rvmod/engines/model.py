"""The built-in cycle model, compiled on first use."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from rvmod import __version__, paths
from rvmod.documents import Table, flattened
from rvmod.engines.base import Engine, Job, Run
from rvmod.engines.validated import outside_validated_range
from rvmod.errors import InputError, RunError
from rvmod.isa.description import InstructionSet
from rvmod.isa.generate import INCLUDE
from rvmod.isa.vector_units import with_beats
from rvmod.toolchain import processes
from rvmod.toolchain.cache import cached, digest, file_digest, sources_digest
from rvmod.toolchain.compilers import HOST_CXX

MAIN = paths.MODEL / "main.cpp"
FAST = ("-O3", "-fno-tree-vectorize", "-fwhole-program", "-DNDEBUG")

_SLOWEST_CYCLES_PER_SECOND = 100_000


def build_model(flags: Sequence[str] = FAST, main: Path = MAIN) -> Path:
    """As one translation unit, which compiles soonest and lets every stage be inlined."""
    sources = [*sorted(set(paths.MODEL.rglob("*.cpp")) - {MAIN}), main]

    def build(folder: Path) -> None:
        includes = (f"-I{paths.MODEL}", f"-I{INCLUDE}", *(f"-include{each}" for each in sources))
        HOST_CXX.run(
            "-std=c++17", *flags, *includes, "-xc++", os.devnull, "-ldl", "-o", "model", cwd=folder
        )

    own = [sources_digest(paths.MODEL), sources_digest(INCLUDE), file_digest(main)]
    return cached("model", [*own, tuple(flags), HOST_CXX.version], build) / "model"


class Model(Engine):
    name = "model"
    default_max_cycles = 300_000_000

    def __init__(self, described: InstructionSet, flags: Sequence[str] = FAST) -> None:
        super().__init__(described)
        self.binary = build_model(flags)
        sources = sources_digest(paths.MODEL)
        self.version = f"rvmod {__version__} ({sources[:8]})"
        self.identity = digest(sources, described)

    def caveat(self, job: Job) -> str:
        return outside_validated_range(job.machine, job.core)

    def run_in(self, job: Job, folder: Path) -> Run:
        return self._run(job, folder, {})[0]

    def explain(self, job: Job, folder: Path, trace_length: int = 0) -> tuple[Run, Table]:
        """Also says where the cycles went, and leaves a trace's times in `timeline`."""
        wanted: Table = (
            {"trace": folder / "timeline", "trace_length": trace_length}
            if trace_length
            else {"explain": 1}
        )
        return self._run(job, folder, wanted)

    def command(self, job: Job, folder: Path, extra: Table | None = None) -> list[str | Path]:
        settings = dict(flattened(with_beats(job.machine, self.described))) | (extra or {})
        settings |= {
            "units": ",".join(job.machine["units"]),
            "core": job.core,
            "program": job.program,
            "instructions": self.library,
            "instruction_units": ",".join(self.instruction_units),
            "max_cycles": job.max_cycles,
            "summary": folder / "summary.json",
        }
        return [self.binary, *(f"{key}={value}" for key, value in settings.items())]

    def _run(self, job: Job, folder: Path, extra: Table) -> tuple[Run, Table]:
        finished = processes.run(
            self.command(job, folder, extra), timeout=job.timeout(_SLOWEST_CYCLES_PER_SECOND)
        )
        if finished.status != 0:
            _, found, cause = finished.log.rpartition("model: ")
            message = cause.strip() if found else f"the model crashed (status {finished.status})"
            if finished.status == InputError.exit_status:
                raise InputError(f"{job.program.name}: {message}.")
            raise RunError(message, finished.log, finished.stdout)
        summary = json.loads((folder / "summary.json").read_text())
        explanation = summary.pop("explanation", {})
        return Run(stdout=finished.stdout, stderr=finished.stderr, **summary), explanation
