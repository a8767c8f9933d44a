"""The built-in cycle model, compiled on first use."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rvmod import __version__, paths
from rvmod.engines.base import Engine, Job, Run
from rvmod.errors import InputError, RunError
from rvmod.isa.description import InstructionSet
from rvmod.isa.generate import INCLUDE
from rvmod.machine import flattened
from rvmod.toolchain import processes
from rvmod.toolchain.cache import cached, digest, file_digest, sources_digest
from rvmod.toolchain.compilers import HOST_CXX

FAST = ("-O3", "-flto=auto", "-DNDEBUG")


def build_model(flags: Sequence[str] = FAST) -> Path:
    def build(folder: Path) -> None:
        def compile_one(source: Path) -> str:
            name = "-".join(source.relative_to(paths.MODEL).with_suffix(".o").parts)
            includes = (f"-I{paths.MODEL}", f"-I{INCLUDE}")
            HOST_CXX.run("-std=c++17", *flags, *includes, "-c", source, "-o", name, cwd=folder)
            return name

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compile_one, sorted(paths.MODEL.rglob("*.cpp"))))
        HOST_CXX.run(*flags, *objects, "-ldl", "-o", "model", cwd=folder)
        for name in objects:
            (folder / name).unlink()

    sources = [sources_digest(paths.MODEL), file_digest(INCLUDE / "rvmod" / "instruction_table.h")]
    return cached("model", [*sources, tuple(flags), HOST_CXX.version], build) / "model"


class Model(Engine):
    name = "model"
    default_max_cycles = 300_000_000

    def __init__(self, described: InstructionSet, flags: Sequence[str] = FAST) -> None:
        super().__init__(described)
        self.binary = build_model(flags)
        sources = sources_digest(paths.MODEL)
        self.version = f"rvmod {__version__} ({sources[:8]})"
        self.identity = digest(sources, described)

    def run_in(self, job: Job, folder: Path) -> Run:
        summary = folder / "summary.json"
        settings = dict(flattened(job.machine)) | {
            "units": ",".join(job.machine["units"]),
            "core": job.core,
            "program": job.program,
            "instructions": self.library,
            "instruction_units": ",".join(self.instruction_units),
            "max_cycles": job.max_cycles,
            "summary": summary,
        }
        finished = processes.run(
            [self.binary, *(f"{key}={value}" for key, value in settings.items())]
        )
        if finished.status != 0:
            _, found, cause = finished.log.rpartition("model: ")
            message = cause.strip() if found else f"the model crashed (status {finished.status})"
            if finished.status == InputError.exit_status:
                raise InputError(f"{job.program.name}: {message}.")
            raise RunError(message, finished.log, finished.stdout)
        return Run(
            stdout=finished.stdout, stderr=finished.stderr, **json.loads(summary.read_text())
        )
