"""Turns a study into its distinct simulations."""

import functools
import json
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from rvmod.documents import Table
from rvmod.engines.base import Engine, Job
from rvmod.errors import RunError
from rvmod.experiments.study import Configuration, Study, Value
from rvmod.kernels.building import Builder, units_used
from rvmod.kernels.catalog import Variant
from rvmod.kernels.measuring import MeasuredProgram, build_measured
from rvmod.machine import flattened
from rvmod.results.store import Outcome
from rvmod.toolchain.cache import digest, file_digest

_STOCK_UNITS = frozenset({"alu", "mul", "div"})
_IDLE_UNIT = {"count": 1, "delay": 1, "interval": 1}

Settings = tuple[tuple[str, Value], ...]


@dataclass(frozen=True)
class Simulation:
    key: str  # of everything that could change its result
    program: MeasuredProgram
    job: Job
    caveat: str


@dataclass(frozen=True)
class Plan:
    """For each configuration, a simulation, or the outcome if there is nothing to simulate."""

    steps: list[tuple[Configuration, Simulation | Outcome]]

    @property
    def simulations(self) -> dict[str, Simulation]:
        return {step.key: step for _, step in self.steps if isinstance(step, Simulation)}


@dataclass(frozen=True)
class _Built:
    program: MeasuredProgram
    content: str
    units: frozenset[str]


def _cycle_limit(program: MeasuredProgram, machine: Table) -> int:
    """Far beyond any kernel that works, yet soon enough to catch one that never ends."""
    slowest = max(
        value for key, value in flattened(machine) if key.endswith(("delay", "latency", "interval"))
    )
    return program.rounds * (program.workload.size + 16) ** 2 * (1000 + 100 * int(slowest))


def _build_all(
    study: Study, engine: Engine, variants: Iterable[Variant], jobs: int
) -> dict[Variant, _Built | Outcome]:
    variants = list(variants)
    builders = {
        isa: Builder(isa, study.described, bare_metal=engine.bare_metal)
        for isa in {variant.isa for variant in variants}
    }

    def build(variant: Variant) -> _Built | Outcome:
        try:
            program = build_measured(variant, builders[variant.isa])
        except RunError as error:
            return Outcome.failure(error)
        added = units_used(program.path, study.described) if variant.isa == "riscv" else frozenset()
        return _Built(program, file_digest(program.path), _STOCK_UNITS | added)

    with ThreadPoolExecutor(jobs) as pool:
        return dict(zip(variants, pool.map(build, variants), strict=True))


def make_plan(study: Study, engine: Engine, jobs: int) -> Plan:
    machines = {
        each: study.machine_for(each) for each in {c.settings for c in study.configurations}
    }

    @functools.cache
    def obstacle(variant: Variant) -> str | None:
        return engine.obstacle(variant.isa) or variant.obstacle()

    @functools.cache
    def machine_seen(settings: Settings, core: str, units: frozenset[str]) -> tuple[Table, str]:
        """A program cannot depend on a unit that it never uses, so all such units look alike."""
        machine = machines[settings].resolved(core)
        machine["units"] = {
            name: unit if name in units else _IDLE_UNIT for name, unit in machine["units"].items()
        }
        return machine, json.dumps(machine)

    runnable = (each.variant for each in study.configurations if obstacle(each.variant) is None)
    variants = dict.fromkeys(variant.essential() for variant in runnable)
    engine.prepare({variant.isa for variant in variants})
    built = _build_all(study, engine, variants, jobs)
    simulations: dict[tuple[Variant, str, str], Simulation] = {}

    def step(configuration: Configuration) -> Simulation | Outcome:
        variant, core = configuration.variant.essential(), configuration.core
        if reason := obstacle(configuration.variant):
            return Outcome("skipped", reason=reason)
        program = built[variant]
        if isinstance(program, Outcome):
            return program
        machine, text = machine_seen(configuration.settings, core, program.units)
        if (variant, core, text) not in simulations:
            measured = program.program
            job = Job(measured.path, variant.isa, core, machine, _cycle_limit(measured, machine))
            key = digest(
                engine.identity, program.content, (core, text) if engine.counts_cycles else ()
            )
            simulations[variant, core, text] = Simulation(key, measured, job, engine.caveat(job))
        return simulations[variant, core, text]

    return Plan([(each, step(each)) for each in study.configurations])
