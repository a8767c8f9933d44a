"""Runs what a results folder still lacks of a plan, and writes the results."""

import contextlib
import functools
import random
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rvmod.documents import Document
from rvmod.engines.base import Engine
from rvmod.errors import RunError
from rvmod.results.files import RESULTS, SENSITIVITY, write_results
from rvmod.results.store import Store
from rvmod.studies import cluster, provenance
from rvmod.studies.executables import Executables
from rvmod.studies.ledger import Ledger
from rvmod.studies.plan import Plan
from rvmod.studies.rows import Rows
from rvmod.studies.running import Finished, Progress, Simulation, as_finished
from rvmod.studies.study import Study

Runner = Callable[[Sequence[Simulation]], Generator[Finished, None, None]]


@dataclass
class Summary:
    rows: Rows
    statuses: Counter[str]  # of the rows of results.csv
    warnings: Counter[str]
    first_failure: str = ""

    def noting(self, rows: Iterator[Document]) -> Iterator[Document]:
        for row in rows:
            self.statuses[row["status"]] += 1
            self.warnings.update(filter(None, [row["warning"]]))
            if row["status"] == "failed":
                self.first_failure = self.first_failure or row["reason"]
            yield row


def build(plan: Plan, jobs: int, progress: Progress) -> Executables:
    executables = Executables(plan.study, plan.engine)
    executables.build_all(dict.fromkeys(point.build for point in plan.points()), jobs, progress)
    return executables


def simulations_of(study: Study, engine: Engine, jobs: int = 1) -> list[Simulation]:
    """Built and ready, for a caller that runs them itself. Raises if one does not build."""
    plan = Plan(study, engine)
    executables = build(plan, jobs, lambda done, total: None)
    for failure in executables.failures.values():
        raise RunError(failure.reason, failure.log)
    machine = study.platform.machine
    points = dict.fromkeys(plan.points())
    return [Simulation(point, executables.built[point.build], machine) for point in points]


def _simulate_all(ledger: Ledger, store: Store, run: Runner, progress: Progress) -> None:
    unknown = ledger.unknown(dict.fromkeys(ledger.plan.points()))
    while unknown:
        work = list(ledger.next_round(unknown))
        # Long and short simulations are mixed, so that the rate so far predicts the time left.
        random.Random(0).shuffle(work)
        total = ledger.simulated + len(work)
        progress(ledger.simulated, total)
        with contextlib.closing(run(work)) as results:
            for finished in results:
                store.save(
                    (ledger.record(each.point, outcome), each.point.build.label, outcome)
                    for each, outcome in finished
                )
                progress(ledger.simulated, total)
        unknown = ledger.unknown(unknown)


def run_sweep(
    plan: Plan,
    executables: Executables,
    out: Path,
    jobs: int,
    progress: Progress,
    scheduler: str | None = None,
) -> Summary:
    with contextlib.ExitStack() as stack:
        run: Runner = functools.partial(as_finished, plan.engine, jobs=jobs)
        if scheduler:
            client = stack.enter_context(cluster.connect(scheduler))
            run = cluster.Dispatcher(client, plan.engine).as_finished
        store = stack.enter_context(Store(out))
        ledger = Ledger(plan, executables, store.finished())
        _simulate_all(ledger, store, run, progress)

        rows = Rows(ledger, out)
        summary = Summary(rows, Counter(), Counter())
        store.replace_rows(rows.columns, summary.noting(rows.of_study()))
        tables = {RESULTS: (rows.columns, store.rows())}
        if plan.variations:
            tables[SENSITIVITY] = ([*rows.columns, "varied", "value"], rows.of_variations())
        write_results(out, tables, provenance.describe(rows, out))
    return summary
