"""Runs one row of a results folder again, from what the folder says of it."""

import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from rvmod.documents import Table
from rvmod.engines.opening import open_engine
from rvmod.errors import InputError
from rvmod.experiments.plan import make_plan
from rvmod.experiments.provenance import locate, platform_of
from rvmod.experiments.running import judge
from rvmod.experiments.study import Study, make_study
from rvmod.kernels.catalog import WORD_BITS, largest_modulus_bits
from rvmod.results.files import AXES, PROVENANCE
from rvmod.results.reading import Results
from rvmod.results.store import Outcome
from rvmod.toolchain.cache import file_digest


@dataclass(frozen=True)
class Replay:
    outcome: Outcome
    command: str = ""  # for a shell; none if there was no program to run
    changed: tuple[str, ...] = ()  # what is no longer as it was in the sweep


def study_of_row(results: Results, row: Table) -> Study:
    known = results.provenance
    if not known:
        raise InputError(f"replaying a row needs the {PROVENANCE} that its sweep wrote.")
    grid = {axis: row[axis] for axis in (*AXES, *results.extra_axes)}
    largest = largest_modulus_bits(
        row["kernel"], row["channels"], row.get("word_bits", WORD_BITS[0])
    )
    if row.get("modulus_bits") not in (None, largest):
        del grid["channels"]
        grid["modulus_bits"] = row["modulus_bits"]
    for axis in ("kernel", "word"):
        if grid[axis] in known["files"]:
            grid[axis] = str(locate(known["files"][grid[axis]]))
    return make_study("the row", [grid], platform_of(known), Path())


def replay_row(
    results: Results, row: Table, folder: Path, gem5: str | None, spike: str | None
) -> Replay:
    """The simulation's files are left in `folder`, so that the command works afterwards."""
    study = study_of_row(results, row)
    engine = open_engine(row["engine"], study.platform.described, gem5, spike)
    plan = make_plan(study, engine, jobs=1)
    ((_, step),) = plan.steps
    if isinstance(step, Outcome):
        return Replay(step)
    simulation, known = plan.simulations[step], results.provenance
    program, job = simulation.program, simulation.job
    same = {
        "the program": known["programs"].get(program.variant.label) == program.sha256,
        "the engine's binary": known["engine_sha256"] == file_digest(engine.binary),
    }
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    words = shlex.join(map(str, engine.command(job, folder)))
    return Replay(
        judge(engine, program.measured, lambda: engine.run_in(job, folder)),
        f"cd {shlex.quote(str(folder))} && {words}",
        tuple(name for name, is_same in same.items() if not is_same),
    )
