"""Runs simulations on this machine's cores, and judges each one's result."""

import os
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from rvmod.engines.base import Engine, Job, Run
from rvmod.errors import RunError
from rvmod.experiments.plan import Simulation
from rvmod.kernels.measuring import MeasuredProgram
from rvmod.results.store import Outcome
from rvmod.toolchain import processes

# Told the work done and the work in all, in simulations.
Progress = Callable[[int, int], None]


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def judge(engine: Engine, program: MeasuredProgram, start: Callable[[], Run]) -> Outcome:
    try:
        run = start()
        if run.exit_status != 0:
            raise RunError(f"the program exited with status {run.exit_status}")
        measured = program.read(run.stdout)
    except RunError as error:
        return Outcome.failure(error)
    if not engine.counts_cycles:
        unreduced = sum(count for _, count in run.uses.values())
        return Outcome("ok", None, measured.instructions, unreduced)
    instructions = run.marks[-1] - run.marks[-2] if run.marks else measured.instructions
    return Outcome("ok", measured.cycles, instructions)


def simulate(engine: Engine, program: MeasuredProgram, job: Job) -> Outcome:
    return judge(engine, program, lambda: engine.run(job))


def as_finished(
    engine: Engine, work: Mapping[str, Simulation], jobs: int
) -> Generator[tuple[str, Outcome], None, None]:
    waiting = list(work)
    running: dict[Future[Outcome], str] = {}
    pool = ThreadPoolExecutor(jobs)
    try:
        while waiting or running:
            while waiting and len(running) < 2 * jobs:
                key = waiting.pop()
                running[
                    pool.submit(simulate, engine, work[key].program.measured, work[key].job)
                ] = key
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        while wait([future for future in running if not future.cancelled()], 0.05).not_done:
            processes.kill_all()
