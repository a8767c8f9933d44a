"""Runs what a results folder still lacks of a plan, and writes the results."""

import contextlib
import random
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from rvmod.documents import Table
from rvmod.engines.base import Engine
from rvmod.experiments import cluster, provenance
from rvmod.experiments.plan import Plan, Simulation
from rvmod.experiments.running import Progress, as_finished
from rvmod.experiments.study import Configuration, Study
from rvmod.kernels.catalog import name_of
from rvmod.results.files import CONFIRMATION, LOGS, write_results
from rvmod.results.store import Outcome, Store
from rvmod.toolchain.cache import digest


@dataclass(frozen=True)
class Summary:
    statuses: Counter[str]
    simulated: int
    reused: int
    first_failure: str
    outcomes: dict[str, Outcome]  # by the simulation's key


def axes_of(study: Study, configuration: Configuration) -> Table:
    variant, defaults = configuration.variant, study.defaults[configuration.core]
    optional = {"word_bits": variant.word_bits, "cflags": variant.cflags}
    return {
        "isa": variant.isa,
        "core": configuration.core,
        "kernel": name_of(variant.kernel),
        "word": name_of(variant.word),
        "extension": variant.extension,
        "channels": variant.channels,
        **defaults,
        **dict(configuration.settings),
        **{axis: value for axis, value in optional.items() if axis in defaults},
    }


def _with_log(outcome: Outcome, out: Path) -> str:
    if not outcome.log:
        return outcome.reason
    log = Path(LOGS) / f"{digest(outcome.log)[:16]}.log"
    (out / LOGS).mkdir(exist_ok=True)
    (out / log).write_text(outcome.log)
    return f"{outcome.reason} (see {log})"


def _rows(
    study: Study, engine: Engine, plan: Plan, outcomes: Mapping[str, Outcome], out: Path
) -> Iterator[Table]:
    for configuration, step in plan.steps:
        outcome = step if isinstance(step, Outcome) else outcomes[step]
        yield {
            "engine": engine.name,
            **axes_of(study, configuration),
            "modulus_bits": configuration.variant.modulus_bits,
            "cycles": outcome.cycles,
            "instructions": outcome.instructions,
            **({} if engine.counts_cycles else {"unreduced": outcome.unreduced}),
            "warning": plan.caveats.get(step, "") if isinstance(step, str) else "",
            "status": outcome.status,
            "reason": _with_log(outcome, out),
        }


def _unfinished(plan: Plan, outcomes: Mapping[str, Outcome]) -> dict[str, Simulation]:
    """Long and short simulations are mixed, so that the rate so far predicts the time left."""
    keys = [key for key in plan.simulations if key not in outcomes]
    random.Random(0).shuffle(keys)
    return {key: plan.simulations[key] for key in keys}


def remaining(plan: Plan, out: Path) -> dict[str, Simulation]:
    """What a sweep into the folder would simulate."""
    if not Store(out).exists():
        return plan.simulations
    with Store(out) as store:
        return _unfinished(plan, store.finished(plan.simulations))


def run_sweep(
    study: Study,
    engine: Engine,
    plan: Plan,
    out: Path,
    jobs: int,
    progress: Progress,
    scheduler: str | None = None,
) -> Summary:
    with contextlib.ExitStack() as stack:
        client = stack.enter_context(cluster.connect(scheduler)) if scheduler else None
        store = stack.enter_context(Store(out))
        outcomes = store.finished(plan.simulations)
        work = _unfinished(plan, outcomes)
        progress(0, len(work))
        results = (
            cluster.as_finished_on(client, engine, work)
            if client
            else as_finished(engine, work, jobs)
        )
        for done, (key, outcome) in enumerate(stack.enter_context(contextlib.closing(results)), 1):
            store.save(key, outcome)
            outcomes[key] = outcome
            progress(done, len(work))

        (out / CONFIRMATION).unlink(missing_ok=True)  # it was of the rows that are being replaced
        store.replace_rows(_rows(study, engine, plan, outcomes, out))
        write_results(out, store.rows(), provenance.describe(study, engine, plan))
        statuses, first_failure = store.tally()
    return Summary(statuses, len(work), len(plan.simulations) - len(work), first_failure, outcomes)
