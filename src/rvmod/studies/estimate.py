"""How much of a plan is left, and how long it will take, from the time of a few simulations."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from rvmod.results.store import Store
from rvmod.studies.executables import Executables
from rvmod.studies.ledger import Ledger
from rvmod.studies.plan import Build, Plan, Point
from rvmod.studies.running import Progress, Simulation, simulate

_MOST_TRIALS = 16
_POINTS_BETWEEN_REPORTS = 1 << 14


@dataclass(frozen=True)
class Work:
    points: list[Point]  # one for each simulation that is expected
    is_exact: bool  # or else runs may show that fewer are needed


def expected_work(plan: Plan, progress: Progress) -> Work:
    """Nothing is built, so this goes by the units that each subject is meant to use."""
    distinct: dict[Point, Point] = {}
    idle_in: dict[Build, frozenset[str] | None] = {}
    total = len(plan.study.configurations) + len(plan.variations)
    for done, point in enumerate(plan.points()):
        if done % _POINTS_BETWEEN_REPORTS == 0:
            progress(min(done, total), total)
        if point.build not in idle_in:
            idle_in[point.build] = plan.expected_idle(point.build.subject)
        idle = idle_in[point.build]
        distinct.setdefault(point.without(idle) if idle else point, point)
    unsure = [point for point in distinct if idle_in[point.build] is None]
    fewest = {point.without(plan.study.platform.optional_units) for point in unsure}
    return Work(list(distinct.values()), len(fewest) == len(unsure))


def remaining(
    work: Work, plan: Plan, executables: Executables, out: Path, jobs: int, progress: Progress
) -> list[Point]:
    """Only a program that the folder has seen needs building to tell whether it is done."""
    if not Store(out).exists():
        return work.points
    with Store(out) as store:
        labels, stored = store.labels(), list(store.finished())
    builds = dict.fromkeys(point.build for point in work.points)
    executables.build_all([each for each in builds if each.label in labels], jobs, progress)
    ledger = Ledger(plan, executables, stored)
    return [
        point
        for point in work.points
        if point.build not in executables.built or ledger.find(point) is None
    ]


def trials_for(points: list[Point]) -> list[Point]:
    """Spread through the study, whose order keeps like with like. Steps of the golden ratio
    never fall in with the period of an axis, as even ones would."""
    count = min(_MOST_TRIALS, math.isqrt(len(points)))
    step = (math.sqrt(5) - 1) / 2
    return [points[int((at + (at + 1) * step % 1) * len(points) / count)] for at in range(count)]


def estimate_seconds(
    plan: Plan, executables: Executables, points: list[Point], jobs: int, progress: Progress
) -> float:
    trials = trials_for(points)
    executables.build_all(dict.fromkeys(point.build for point in trials), jobs, progress)

    def seconds(point: Point) -> float:
        started = time.monotonic()
        if executable := executables.built.get(point.build):
            job = Simulation(point, executable, plan.study.platform.machine).job
            simulate(plan.engine, executable, job)
        return time.monotonic() - started

    total = 0.0
    with ThreadPoolExecutor(jobs) as pool:
        for done, taken in enumerate(pool.map(seconds, trials), 1):
            total += taken
            progress(done, len(trials))
    return total / len(trials) * len(points) / min(jobs, len(points))
