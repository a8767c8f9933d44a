"""Turns a study into its distinct simulations."""

import functools
import json
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from rvmod.documents import Table, flattened
from rvmod.engines.base import Engine, Job
from rvmod.errors import RunError
from rvmod.experiments.study import Configuration, Study
from rvmod.kernels import measuring
from rvmod.kernels.building import Builder, units_used
from rvmod.kernels.catalog import Variant
from rvmod.kernels.measuring import MeasuredProgram, build_measured
from rvmod.machine import Machine
from rvmod.results.store import Outcome
from rvmod.toolchain.cache import digest, file_digest

# The code that turns a program's output into a result is part of every result's key.
WAY_OF_MEASURING = digest(
    *map(file_digest, (Path(measuring.__file__), Path(__file__).with_name("running.py")))
)

_STOCK_UNITS = frozenset({"alu", "mul", "div"})
_IDLE_UNIT = {"count": 1, "delay": 1, "interval": 1}

Changes = tuple[tuple[str, object], ...]


@dataclass(frozen=True)
class Program:
    variant: Variant
    measured: MeasuredProgram
    sha256: str
    units: frozenset[str]

    def notices(self, key: str) -> bool:
        """Whether a value of the machine can change its cycles; an unused unit cannot."""
        return not key.startswith("units.") or key.split(".")[1] in self.units


@dataclass(frozen=True, slots=True)
class Simulation:
    """It holds no machine of its own, since a study may have a million."""

    program: Program
    core: str
    base: Machine
    changes: Changes

    @property
    def job(self) -> Job:
        machine = self.base.resolved(self.core, dict(self.changes))
        for name in machine["units"].keys() - self.program.units:
            machine["units"][name] = _IDLE_UNIT
        measured = self.program.measured
        limit = _cycle_limit(measured, machine)
        return Job(measured.path, self.program.variant.isa, self.core, machine, limit)


@dataclass(frozen=True)
class Plan:
    # For each configuration, a simulation's key, or the outcome if there is nothing to simulate.
    steps: list[tuple[Configuration, str | Outcome]]
    simulations: dict[str, Simulation]  # by a hash of everything that could change the result
    caveats: dict[str, str]
    programs: list[Program]


def _cycle_limit(program: MeasuredProgram, machine: Table) -> int:
    """Far beyond any kernel that works, yet soon enough to catch one that never ends."""
    slowest = max(
        value for key, value in flattened(machine) if key.endswith(("delay", "latency", "interval"))
    )
    return program.work * (1000 + 100 * int(slowest))


def _build_all(
    study: Study, engine: Engine, variants: Iterable[Variant], jobs: int
) -> dict[Variant, Program | Outcome]:
    variants, described = list(variants), study.platform.described
    builders = {
        isa: Builder(isa, described, bare_metal=engine.bare_metal)
        for isa in {variant.isa for variant in variants}
    }

    def build(variant: Variant) -> Program | Outcome:
        try:
            measured = build_measured(variant, builders[variant.isa])
        except RunError as error:
            return Outcome.failure(error)
        added = units_used(measured.path, described) if variant.isa == "riscv" else frozenset()
        return Program(variant, measured, file_digest(measured.path), _STOCK_UNITS | added)

    with ThreadPoolExecutor(jobs) as pool:
        return dict(zip(variants, pool.map(build, variants), strict=True))


def make_plan(study: Study, engine: Engine, jobs: int) -> Plan:
    obstacles = {
        variant: engine.obstacle(variant.isa) or variant.obstacle()
        for variant in dict.fromkeys(each.variant for each in study.configurations)
    }
    variants = dict.fromkeys(each.essential() for each, reason in obstacles.items() if not reason)
    engine.prepare({variant.isa for variant in variants})
    built = _build_all(study, engine, variants, jobs)
    plan = Plan([], {}, {}, [each for each in built.values() if isinstance(each, Program)])

    @functools.lru_cache(maxsize=1 << 16)
    def key_of(variant: Variant, core: str, changes: Changes) -> str:
        program = built[variant]
        assert isinstance(program, Program)
        simulation = Simulation(program, core, study.platform.machine, changes)
        job = simulation.job
        timing = (core, json.dumps(job.machine)) if engine.counts_cycles else ()
        key = digest(
            engine.identity, WAY_OF_MEASURING, program.sha256, program.measured.oracle, timing
        )
        plan.simulations.setdefault(key, simulation)
        if caveat := engine.caveat(job):
            plan.caveats[key] = caveat
        return key

    def step(configuration: Configuration) -> str | Outcome:
        if reason := obstacles[configuration.variant]:
            return Outcome("skipped", reason=reason)
        program = built[configuration.variant.essential()]
        if isinstance(program, Outcome):
            return program
        changes = ((study.machine_axes[axis], value) for axis, value in configuration.settings)
        noticed = tuple(change for change in changes if program.notices(change[0]))
        return key_of(program.variant, configuration.core, noticed)

    plan.steps.extend((each, step(each)) for each in study.configurations)
    return plan
