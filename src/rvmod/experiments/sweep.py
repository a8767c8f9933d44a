"""Runs a plan's simulations on all cores, and writes the results."""

import os
import random
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from rvmod import __version__
from rvmod.documents import Table
from rvmod.engines.base import Engine
from rvmod.errors import RunError
from rvmod.experiments.plan import Plan, Simulation
from rvmod.experiments.study import Configuration, Study
from rvmod.kernels.building import Builder
from rvmod.kernels.workloads import modulus_bits
from rvmod.machine import CORES
from rvmod.results.files import CONFIRMATION, write_results
from rvmod.results.store import Outcome, Store
from rvmod.toolchain import processes
from rvmod.toolchain.cache import digest

# Told the work done and the work in all, in simulations.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Summary:
    ok: int
    failed: int
    skipped: int
    simulated: int
    reused: int
    first_failure: str
    rows: list[Table]  # in the order of the plan's steps


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def simulate(engine: Engine, simulation: Simulation) -> Outcome:
    try:
        run = engine.run(simulation.job)
        if run.exit_status != 0:
            raise RunError(f"the program exited with status {run.exit_status}")
        measured = simulation.program.read(run.stdout)
    except RunError as error:
        return Outcome.failure(error)
    if not engine.counts_cycles:
        return Outcome(
            "ok", None, measured.instructions, sum(count for _, count in run.uses.values())
        )
    instructions = run.marks[-1] - run.marks[-2] if run.marks else measured.instructions
    return Outcome("ok", measured.cycles, instructions)


def as_finished(
    engine: Engine, work: Sequence[Simulation], jobs: int
) -> Iterator[tuple[str, Outcome]]:
    waiting = list(work)
    running: dict[Future[Outcome], str] = {}
    pool = ThreadPoolExecutor(jobs)
    try:
        while waiting or running:
            while waiting and len(running) < 2 * jobs:
                simulation = waiting.pop()
                running[pool.submit(simulate, engine, simulation)] = simulation.key
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        while wait([future for future in running if not future.cancelled()], 0.05).not_done:
            processes.kill_all()


def _row(engine: Engine, configuration: Configuration, defaults: Table) -> Table:
    variant = configuration.variant
    return {
        "engine": engine.name,
        "isa": variant.isa,
        "core": configuration.core,
        "kernel": variant.kernel,
        "word": variant.word.name if isinstance(variant.word, Path) else variant.word,
        "extension": variant.extension,
        "channels": variant.channels,
        **defaults,
        **dict(configuration.settings),
        "modulus_bits": modulus_bits(variant),
    }


def _provenance(study: Study, engine: Engine, plan: Plan) -> Table:
    isas = sorted({simulation.job.isa for simulation in plan.simulations.values()})
    builders = {isa: Builder(isa, study.described) for isa in isas}
    return {
        "study": study.name,
        "rvmod": __version__,
        "engine": engine.name,
        "engine_version": engine.version,
        "compilers": {isa: builder.compiler.version for isa, builder in builders.items()},
        "compiler_flags": {isa: " ".join(builder.flags) for isa, builder in builders.items()},
        "machine_name": study.machine_name,
        "machine": study.machine.model_dump(),
        "axis_defaults": {core: study.defaults(core) for core in CORES},
    }


def _with_log(outcome: Outcome, out: Path) -> str:
    if not outcome.log:
        return outcome.reason
    log = Path("logs") / f"{digest(outcome.log)[:16]}.log"
    (out / "logs").mkdir(exist_ok=True)
    (out / log).write_text(outcome.log)
    return f"{outcome.reason} (see {log})"


def run_sweep(
    study: Study, engine: Engine, plan: Plan, out: Path, jobs: int, progress: Progress
) -> Summary:
    simulations = plan.simulations
    with Store(out) as store:
        (out / CONFIRMATION).unlink(missing_ok=True)  # it was of the rows that are being replaced
        outcomes = store.finished(simulations)
        work = [each for key, each in simulations.items() if key not in outcomes]
        # Long and short simulations are mixed, so that the rate so far predicts the time left.
        random.Random(0).shuffle(work)
        progress(0, len(work))
        for done, (key, outcome) in enumerate(as_finished(engine, work, jobs), 1):
            store.save(key, outcome)
            outcomes[key] = outcome
            progress(done, len(work))

        defaults = {core: study.defaults(core) for core in CORES}
        rows: list[Table] = []
        for configuration, step in plan.steps:
            outcome = step if isinstance(step, Outcome) else outcomes[step.key]
            rows.append(
                _row(engine, configuration, defaults[configuration.core])
                | {"cycles": outcome.cycles, "instructions": outcome.instructions}
                | ({} if engine.counts_cycles else {"unreduced": outcome.unreduced})
                | {"warning": step.caveat if isinstance(step, Simulation) else ""}
                | {"status": outcome.status, "reason": _with_log(outcome, out)}
            )
        store.replace_rows(rows)
        write_results(out, rows, _provenance(study, engine, plan))

    statuses = [row["status"] for row in rows]
    return Summary(
        ok=statuses.count("ok"),
        failed=statuses.count("failed"),
        skipped=statuses.count("skipped"),
        simulated=len(work),
        reused=len(simulations) - len(work),
        first_failure=next((row["reason"] for row in rows if row["status"] == "failed"), ""),
        rows=rows,
    )
