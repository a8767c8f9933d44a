"""Times the model beside gem5, on the same executables, one run at a time."""

import resource
import statistics
from dataclasses import dataclass, replace

from rvmod.building.builder import Builder
from rvmod.engines.base import Engine, Job
from rvmod.machine import CORES
from rvmod.studies.running import Progress
from rvmod.studies.study import study_of
from rvmod.studies.sweep import simulations_of
from rvmod.validation.corpus import corpus_cases

_KERNELS = [
    {"core": CORES, "word": ["modulo", "pseudo-mersenne", "instruction"]},
    {"core": CORES, "kernel": "rns-mul-tuned", "word": ["pseudo-mersenne", "instruction"]},
    {"core": CORES, "kernel": "multiword-mul"},
]
_REPEATS_OF_SHORT_RUNS = 5


@dataclass
class Timing:
    """Processor seconds, without the time that each engine takes over an empty program."""

    programs: int = 0
    instructions: int = 0
    model: float = 0
    gem5: float = 0


def _seconds(engine: Engine, job: Job, repeats: int) -> tuple[float, int]:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times = []
    for _ in range(repeats):
        before = used()
        instructions = engine.run(job).instructions
        times.append(used() - before)
    return statistics.median(times), instructions


def time_engines(
    model: Engine, gem5: Engine, jobs: int, progress: Progress
) -> dict[tuple[str, str], Timing]:
    """By the set of programs and the core."""
    gem5.prepare({"riscv"})
    work = [("kernels", each.job) for each in simulations_of(study_of(_KERNELS), model, jobs)]
    cases = corpus_cases(model.described, jobs)
    work += [("corpus", case.job) for case in cases if case.machine == "default"]
    empty = Builder("riscv", model.described).program([], "int main(void) { return 0; }")
    start_up = {
        (engine, core): _seconds(engine, replace(job, program=empty), _REPEATS_OF_SHORT_RUNS)[0]
        for core, job in {job.core: job for _, job in work}.items()
        for engine in (model, gem5)
    }
    timings: dict[tuple[str, str], Timing] = {}
    for done, (name, job) in enumerate(work, 1):
        ours, instructions = _seconds(model, job, _REPEATS_OF_SHORT_RUNS)
        timing = timings.setdefault((name, job.core), Timing())
        timing.programs += 1
        timing.instructions += instructions
        timing.model += ours - start_up[model, job.core]
        timing.gem5 += _seconds(gem5, job, 1)[0] - start_up[gem5, job.core]
        progress(done, len(work))
    return timings
