"""How long a sweep will take, from the time of a few of its simulations."""

import bisect
import itertools
import math
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor

from rvmod.engines.base import Engine
from rvmod.experiments.plan import Simulation
from rvmod.experiments.running import simulate

_MOST_TRIALS = 16


def _size(simulation: Simulation) -> int:
    return simulation.program.measured.work


def trials_for(work: Collection[Simulation]) -> list[Simulation]:
    """Evenly spaced through the kinds of program, each with a chance in proportion to its size."""
    ordered = sorted(work, key=lambda each: (each.core, each.program.variant.label))
    ends = list(itertools.accumulate(map(_size, ordered)))
    count = min(_MOST_TRIALS, math.isqrt(len(ordered)))
    return [ordered[bisect.bisect(ends, (at + 0.5) * ends[-1] / count)] for at in range(count)]


def estimate_seconds(engine: Engine, work: Collection[Simulation], jobs: int) -> float:
    def seconds_per_size(simulation: Simulation) -> float:
        started = time.monotonic()
        simulate(engine, simulation.program.measured, simulation.job)
        return (time.monotonic() - started) / _size(simulation)

    with ThreadPoolExecutor(jobs) as pool:
        rates = list(pool.map(seconds_per_size, trials_for(work)))
    return sum(rates) / len(rates) * sum(map(_size, work)) / min(jobs, len(work))
