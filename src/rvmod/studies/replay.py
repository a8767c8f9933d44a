"""Runs one row of a results folder again, from what the folder says of it."""

import functools
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from rvmod import paths
from rvmod.documents import Document
from rvmod.engines.opening import open_engine
from rvmod.errors import InputError
from rvmod.hardware.records import ASSUMED, HARDWARE, machine_changes
from rvmod.results.files import PROVENANCE
from rvmod.results.identity import Difference, differences
from rvmod.results.rows import Results
from rvmod.studies.ledger import Ledger
from rvmod.studies.plan import Plan
from rvmod.studies.platform import stored_platform
from rvmod.studies.provenance import identity_of
from rvmod.studies.rows import Rows
from rvmod.studies.running import Simulation, judge, simulate
from rvmod.studies.study import Study, make_study
from rvmod.studies.sweep import build
from rvmod.workloads.families import WORKLOADS


@dataclass(frozen=True)
class Replay:
    row: Document
    log: str
    command: str  # for a shell; empty if there was no program to run
    changed: list[Difference]  # from the sweep to now


def study_of_row(results: Results, row: Document, beside: Path, project: Path | None) -> Study:
    """`beside` is the results folder. `project` replaces the study's folder that it notes."""
    known = results.provenance
    if not known:
        raise InputError(f"replaying a row needs the {PROVENANCE} that its sweep wrote.")
    found = next(filter(None, (kind.study_of(row, known) for kind in WORKLOADS)), None)
    if found is None:
        raise InputError("the row names nothing to measure.")
    name, document = found
    platform, hardware = stored_platform(known), row.get("hardware", ASSUMED)
    from_circuit = machine_changes(hardware) if hardware in HARDWARE else {}
    axes = platform.machine.axes
    document["grid"] |= {"core": row["core"], "hardware": hardware}
    document["grid"] |= {
        axis: row[axis] for axis in row if axis in axes and axes[axis] not in from_circuit
    }
    # Merged studies may share a kernel, but a file of the user's is found from its own study.
    own = next((row[axis] for axis in results.axes if row[axis] in known["files"]), name)
    stored = known.get("folders", {}).get(own)
    folder = project or (paths.locate(stored, beside) if stored else Path())
    try:
        return make_study(
            "the row", document, folder if folder.is_dir() else beside, lambda _: platform
        )
    except InputError as error:
        advice = f"The study's files were looked for in {folder}; --project names another folder."
        raise InputError(f"{error} {advice}") from error


def replay_row(
    study: Study, results: Results, row: Document, folder: Path, gem5: str | None, spike: str | None
) -> Replay:
    """The simulation's files are left in `folder`, so that the command works afterwards."""
    engine = open_engine(row["engine"], study.platform.described, gem5, spike)
    plan = Plan(study.on_engine(engine.fixed_values), engine)
    ledger = Ledger(plan, build(plan, 1, lambda done, total: None), ())
    (configuration,) = study.configurations
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    command = ""
    for point in ledger.unknown(plan.points()):
        executable = ledger.executables.built[point.build]
        job = Simulation(point, executable, plan.study.platform.machine).job
        if point == plan.point_of(configuration):
            words = shlex.join(map(str, engine.command(job, folder)))
            command = f"cd {shlex.quote(str(folder))} && {words}"
            outcome = judge(engine, executable, functools.partial(engine.run_in, job, folder))
        else:
            outcome = simulate(engine, executable, job)
        ledger.record(point, outcome)
    rows = Rows(ledger, folder)
    made = list(rows.of_study())
    # A run that fails has no regions, and only one row.
    same = next((each for each in made if each.get("region") == row.get("region")), made[-1])
    changed = differences(results.provenance, identity_of(ledger))
    return Replay(same, rows.checked(configuration)[0].log, command, changed)
