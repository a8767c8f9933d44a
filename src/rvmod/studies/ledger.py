"""Which simulations are known, each under a key of everything that could change its result.

A run that never decoded an instruction of some unit would have gone the same way whatever that
unit's count, delay, interval and domain. Its key leaves those out, and so it serves them all.
"""

import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from rvmod import workloads
from rvmod.results.outcome import Outcome
from rvmod.studies import running
from rvmod.studies.executables import Executables
from rvmod.studies.plan import Build, Plan, Point
from rvmod.studies.running import Simulation, state_of
from rvmod.toolchain.cache import digest, file_digest, sources_digest

_NOTHING: frozenset[str] = frozenset()


@functools.cache
def way_of_measuring() -> str:
    """The code that turns a run into a result is part of every result's key."""
    package = Path(workloads.__file__).parent
    readers = (package / "kernels" / "measuring.py", Path(running.__file__))
    return digest(*map(file_digest, readers), sources_digest(package / "programs", (".py",)))


class Ledger:
    def __init__(
        self, plan: Plan, executables: Executables, stored: Iterable[tuple[str, Outcome]]
    ) -> None:
        self.plan, self.executables = plan, executables
        self._platform = plan.study.platform
        self._stored = dict(stored)
        self._known: dict[str, Outcome] = {}
        self._idle_sets = {self.idle_in(each) for each in self._stored.values()}
        self._seen_idle: dict[tuple[Build, str], frozenset[str]] = {}
        self._outputs: dict[bytes, bytes] = {}
        self._identity = functools.cache(self._identity_of)
        self._state = functools.cache(state_of)
        self.files_read: dict[Build, Mapping[str, str]] = {}
        self.simulated = self.reused = 0

    def idle_in(self, outcome: Outcome) -> frozenset[str]:
        return _NOTHING if outcome.units is None else self._platform.optional_units - outcome.units

    def _identity_of(self, build: Build, core: str) -> str:
        engine, each = self.plan.engine, self.executables.built[build]
        machine = self._platform.machine.resolved(core) if engine.counts_cycles else None
        run = (each.arguments, each.stdin, each.fast_forward, each.max_cycles)
        return digest(
            engine.identity,
            way_of_measuring(),
            file_digest(each.path),
            each.oracle,
            *run,
            core,
            machine,
        )

    def _key(self, point: Point, idle: frozenset[str]) -> str:
        return digest(
            self._identity(point.build, point.core), point.without(idle)[2:], sorted(idle)
        )

    def _still_holds(self, outcome: Outcome, build: Build) -> bool:
        """A program's answer may also rest on the files that it looked for."""
        folder = self.executables.built[build].folder or Path()
        files = outcome.files
        return files is not None and all(
            self._state(folder / name) == files[name] for name in files
        )

    def find(self, point: Point) -> Outcome | None:
        if point.build in self.executables.failures:
            return self.executables.failures[point.build]
        for idle in self._idle_sets:
            key = self._key(point, idle)
            stored = self._stored.pop(key, None)
            if stored is not None and self._still_holds(stored, point.build):
                self._known[key] = stored
                self.reused += 1
            if key in self._known:
                self._note(point, idle, self._known[key])
                return self._known[key]
        return None

    def _note(self, point: Point, idle: frozenset[str], outcome: Outcome) -> None:
        if outcome.files:
            self.files_read[point.build] = {**self.files_read.get(point.build, {}), **outcome.files}
        run = (point.build, point.core)
        self._seen_idle[run] = self._seen_idle.get(run, idle) & idle

    def record(self, point: Point, outcome: Outcome) -> str:
        """Returns the key that it is now known by."""
        idle = self.idle_in(outcome)
        key = self._key(point, idle)
        self._known[key] = replace(
            outcome, output=self._outputs.setdefault(outcome.output, outcome.output)
        )
        self._idle_sets.add(idle)
        self._note(point, idle, outcome)
        self.simulated += 1
        return key

    def outcomes(self) -> Iterable[Outcome]:
        return self._known.values()

    def unknown(self, points: Iterable[Point]) -> list[Point]:
        return [point for point in points if self.find(point) is None]

    def next_round(self, unknown: Iterable[Point]) -> Iterator[Simulation]:
        """One of each group of points that a single run may serve. With nothing to go by, every
        optional unit is taken to be idle: the run then shows which are not."""
        chosen: dict[str, Point] = {}
        for point in unknown:
            idle = self._seen_idle.get((point.build, point.core))
            if idle is None:
                idle = self.plan.expected_idle(point.build.subject)
            chosen.setdefault(
                self._key(point, self._platform.optional_units if idle is None else idle), point
            )
        built, machine = self.executables.built, self._platform.machine
        return (Simulation(point, built[point.build], machine) for point in chosen.values())
