"""Runs the corpus of ordinary programs, in order to compare the model with gem5."""

import csv
import io
import json
import struct
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from rvmod import paths
from rvmod.building.builder import Builder
from rvmod.documents import Table
from rvmod.engines.base import Engine, Job
from rvmod.engines.validated import validation_machines
from rvmod.errors import InputError, RunError
from rvmod.isa.description import InstructionSet
from rvmod.machine import CORES
from rvmod.results.files import write_whole
from rvmod.studies.running import Progress
from rvmod.toolchain.cache import digest, file_digest
from rvmod.toolchain.compilers import RISCV

SETS = ("tuning", "held-out")
RECORDED = paths.RECORDED / "corpus"
_FIGURES, _VERSIONS = "gem5.csv", "versions.json"


@dataclass(frozen=True)
class Case:
    set: str
    program: str
    machine: str
    job: Job

    @property
    def key(self) -> str:
        """Of everything that gem5's figure depends on, apart from gem5."""
        return digest(file_digest(self.job.program), self.job.core, self.job.machine)[:16]


@dataclass(frozen=True)
class Figures:
    cycles: int
    instructions: int
    digest: int  # of what the program computed


def corpus_programs(
    described: InstructionSet, jobs: int, sets: Sequence[str] = SETS
) -> dict[Path, Path]:
    """Each source with its executable."""
    builder = Builder("riscv", described)
    harness = builder.compile(paths.CORPUS / "harness.c")
    sources = [source for name in sets for source in sorted((paths.CORPUS / name).glob("*.c"))]

    def build(source: Path) -> Path:
        return builder.program([builder.compile(source, [f"-I{paths.CORPUS}"]), harness])

    with ThreadPoolExecutor(jobs) as pool:
        return dict(zip(sources, pool.map(build, sources), strict=True))


def corpus_cases(described: InstructionSet, jobs: int, sets: Sequence[str] = SETS) -> list[Case]:
    return [
        Case(
            source.parent.name,
            source.stem,
            name,
            Job(program, "riscv", core, machine.resolved(core), 10**8),
        )
        for source, program in corpus_programs(described, jobs, sets).items()
        for name, machine in validation_machines().items()
        for core in CORES
    ]


def run_cases(
    engine: Engine, cases: Sequence[Case], jobs: int, progress: Progress
) -> list[Figures]:
    def run(case: Case) -> Figures:
        try:
            return Figures(*struct.unpack("<3Q", engine.run(case.job).stdout))
        except (RunError, struct.error) as error:
            raise RunError(
                f"{case.program} on {engine.name} {case.job.core}, machine {case.machine}: {error}"
            ) from error

    engine.prepare({"riscv"})
    figures: list[Figures] = []
    with ThreadPoolExecutor(jobs) as pool:
        for result in pool.map(run, cases):
            figures.append(result)
            progress(len(figures), len(cases))
    return figures


def record(cases: Sequence[Case], figures: Sequence[Figures], version: str, folder: Path) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["program", "machine", "core", "key", "cycles", "instructions", "digest"])
    for case, each in zip(cases, figures, strict=True):
        writer.writerow(
            [
                case.program,
                case.machine,
                case.job.core,
                case.key,
                each.cycles,
                each.instructions,
                each.digest,
            ]
        )
    write_whole(folder / _FIGURES, text.getvalue())
    write_whole(
        folder / _VERSIONS,
        json.dumps({"gem5": version, "compilers": [RISCV.version]}, indent=1) + "\n",
    )


def recorded(cases: Sequence[Case]) -> tuple[list[Figures], str]:
    """The shipped gem5 figures and gem5's version, if they are for these very executables."""
    versions = json.loads((RECORDED / _VERSIONS).read_text())
    with (RECORDED / _FIGURES).open(newline="") as stream:
        rows = {row["key"]: row for row in csv.DictReader(stream)}
    if any(case.key not in rows for case in cases):
        raise InputError(
            "the recorded gem5 figures are for other executables, made by "
            f"{' or '.join(versions['compilers'])}. Name a gem5 with --gem5."
        )
    columns = ("cycles", "instructions", "digest")
    return [Figures(*(int(rows[case.key][name]) for name in columns)) for case in cases], versions[
        "gem5"
    ]


def compare(
    cases: Sequence[Case], model: Sequence[Figures], gem5: Sequence[Figures]
) -> list[Table]:
    """A row a case. Raises RunError if the engines did not do the same work."""
    rows = []
    for case, ours, theirs in zip(cases, model, gem5, strict=True):
        if (ours.digest, ours.instructions) != (theirs.digest, theirs.instructions):
            raise RunError(
                f"{case.program} on {case.job.core} gives {ours} on the model, but {theirs} on gem5"
            )
        place = {
            "set": case.set,
            "program": case.program,
            "machine": case.machine,
            "core": case.job.core,
        }
        rows.append(place | {"model": ours.cycles, "gem5": theirs.cycles})
    return rows
