"""The built-in cycle model, compiled on first use."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from rvmod import __version__, paths
from rvmod.documents import Document, flattened
from rvmod.engines import system
from rvmod.engines.base import CycleLimitError, Engine, Job, Run, shared_code
from rvmod.engines.validated import outside_validated_range
from rvmod.errors import InputError, RunError
from rvmod.isa.description import InstructionSet
from rvmod.isa.generate import INCLUDE
from rvmod.isa.vector_units import with_beats
from rvmod.toolchain import processes
from rvmod.toolchain.cache import cached, digest, file_digest, sources_digest
from rvmod.toolchain.compilers import HOST_CXX

MAIN = paths.MODEL / "main.cpp"
FAST = ("-O2", "-fno-tree-vectorize", "-DNDEBUG")

# The pipelines, and what they call in every cycle.
_HOT = ("cores/**/*.cpp", "memory/*.cpp", "isa/hart.cpp", "isa/code.cpp", "os/address_space.cpp")
_SLOWEST_CYCLES_PER_SECOND = 100_000


def build_model(flags: Sequence[str] = FAST, main: Path = MAIN) -> Path:
    """As two translation units, side by side. In the first, every stage can be inlined. The
    second has the instructions and the system, which run no faster at -O2 than at -O1."""
    hot = {file for pattern in _HOT for file in paths.MODEL.glob(pattern)}
    rest = set(paths.MODEL.rglob("*.cpp")) - hot - {MAIN}
    units = {
        "cores.o": (flags, [*sorted(hot), main]),
        "rest.o": (["-O1" if flag == "-O2" else flag for flag in flags], sorted(rest)),
    }

    def build(folder: Path) -> None:
        def compile_unit(name: str) -> None:
            options, sources = units[name]
            includes = (f"-I{paths.MODEL}", f"-I{INCLUDE}", *(f"-include{s}" for s in sources))
            HOST_CXX.run(
                "-std=c++17", *options, *includes, "-c", "-xc++", os.devnull, "-o", name, cwd=folder
            )

        with ThreadPoolExecutor() as pool:
            list(pool.map(compile_unit, units))
        HOST_CXX.run(*flags, *units, "-ldl", "-o", "model", cwd=folder)

    own = [sources_digest(paths.MODEL), sources_digest(INCLUDE), file_digest(main)]
    return cached("model", [*own, tuple(flags), HOST_CXX.version], build) / "model"


@dataclass(frozen=True)
class Ending:
    """How the model ended, whether or not the program did."""

    summary: Document
    finished: processes.Finished
    folder: Path

    def run(self) -> Run:
        """Raises RunError unless the program exited."""
        summary, finished = self.summary, self.finished
        if summary["stop"]:
            kind = CycleLimitError if summary["stop"] == "limit" else RunError
            raise kind(summary["message"], finished.log, finished.stdout)
        return system.finished_run(
            finished,
            self.folder,
            summary["exit_status"],
            summary["regions"],
            cycles=summary["cycles"],
            instructions=summary["instructions"],
            units=frozenset(summary["units"]),
        )


class Model(Engine):
    name = "model"
    default_max_cycles = 300_000_000

    def __init__(self, described: InstructionSet, flags: Sequence[str] = FAST) -> None:
        super().__init__(described)
        self.binary = build_model(flags)
        sources = digest(sources_digest(paths.MODEL), shared_code("model"))
        self.version = f"rvmod {__version__} ({sources[:8]})"
        self.identity = self._identify(sources)

    def caveat(self, machine: Document, core: str) -> str:
        return outside_validated_range(machine, core)

    def run_in(self, job: Job, folder: Path, echo: processes.Echo | None = None) -> Run:
        return self._run(job, folder, {}, echo).run()

    def observe(
        self, job: Job, folder: Path, trace_length: int = 0, echo: processes.Echo | None = None
    ) -> Ending:
        """Notes where the cycles went, and leaves a trace's times in `timeline`."""
        wanted: Document = {"explain": 1}
        if trace_length:
            wanted |= {"trace": folder / "timeline", "trace_length": trace_length}
        return self._run(job, folder, wanted, echo)

    def command(self, job: Job, folder: Path, extra: Document | None = None) -> list[str | Path]:
        settings = dict(flattened(with_beats(job.machine, self.described))) | (extra or {})
        settings |= {
            "units": ",".join(job.machine["units"]),
            "core": job.core,
            "program": job.program,
            "process": system.write_process(job, folder),
            "instructions": self.library_for(job),
            "instruction_units": ",".join(self.instruction_units),
            "max_cycles": job.max_cycles,
            "summary": folder / "summary.json",
        }
        settings |= {"fast_forward": 1} if job.fast_forward else {}
        return [self.binary, *(f"{key}={value}" for key, value in settings.items())]

    def _run(self, job: Job, folder: Path, extra: Document, echo: processes.Echo | None) -> Ending:
        finished = processes.run(
            self.command(job, folder, extra),
            timeout=job.timeout(_SLOWEST_CYCLES_PER_SECOND),
            echo=echo,
        )
        if finished.status != 0:
            _, found, cause = finished.log.rpartition("model: ")
            message = cause.strip() if found else f"the model crashed (status {finished.status})"
            if finished.status == InputError.exit_status:
                raise InputError(f"{job.program.name}: {message}.")
            raise RunError(message, finished.log, finished.stdout)
        summary = (folder / "summary.json").read_text(errors="replace")
        return Ending(json.loads(summary), finished, folder)
