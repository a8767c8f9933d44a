import math
import sqlite3
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rvmod.cli.options import (
    EngineName,
    Gem5Binary,
    IsaFiles,
    Jobs,
    MachineFile,
    SpikeBinary,
)
from rvmod.errors import InputError, RunError

if TYPE_CHECKING:
    from rvmod.engines.base import Engine
    from rvmod.experiments.plan import Plan

_RESUME = "Finished simulations are kept; run it again to resume."


def _estimate(engine: "Engine", plan: "Plan", out: Path, jobs: int) -> None:
    from rvmod.experiments.estimate import estimate_seconds, trials_for
    from rvmod.experiments.sweep import remaining

    work = remaining(plan, out).values()
    print(f"{len(work):,} to simulate, {len(plan.simulations) - len(work):,} done", flush=True)
    if work:
        time = timedelta(seconds=math.ceil(estimate_seconds(engine, work, jobs)))
        print(f"Estimated time: {time} with {jobs} jobs, from {len(trials_for(work))} trial runs")


def sweep(
    study: Annotated[str, typer.Argument(help="A shipped study, such as paper, or a TOML file.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the results go.")],
    engine: EngineName = "model",
    gem5: Gem5Binary = None,
    spike: SpikeBinary = None,
    jobs: Jobs = None,
    isa: IsaFiles = None,
    machine: MachineFile = None,
    confirm: Annotated[
        int, typer.Option(min=0, metavar="N", help="Check N of the model's points on gem5.")
    ] = 0,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Simulate on this Dask cluster.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count, estimate the time, and write nothing.")
    ] = False,
) -> None:
    """Simulate a study and write DIR/results.csv. Run it again to resume."""
    from rvmod.experiments.study import find_study, load_study

    # Before the other imports, so that a bad study is refused at once.
    loaded = load_study(find_study(study), isa or [], machine)

    from rvmod.cli.progress import progress_bar, status
    from rvmod.engines.opening import open_engine
    from rvmod.experiments.confirm import confirm_on
    from rvmod.experiments.plan import make_plan
    from rvmod.experiments.running import available_cores
    from rvmod.experiments.sweep import run_sweep

    described, jobs = loaded.platform.described, jobs or available_cores()
    with status("Preparing the engine and compiling the kernels"):
        simulator = open_engine(engine, described, None if confirm else gem5, spike)
        if confirm and simulator.name != "model":
            raise InputError("--confirm checks the model on gem5, so the engine must be model.")
        reference = open_engine("gem5", described, gem5) if confirm else None
        plan = make_plan(loaded, simulator, jobs)
    print(
        f"{loaded.name}: {len(plan.steps):,} configurations, {len(plan.simulations):,} distinct "
        f"simulations, on {simulator.name} ({simulator.version})",
        flush=True,
    )
    if dry_run:
        _estimate(simulator, plan, out, jobs)
        return
    try:
        with progress_bar("Simulating") as progress:
            summary = run_sweep(loaded, simulator, plan, out, jobs, progress, scheduler)
    except KeyboardInterrupt:
        typer.echo(f"Stopped. {_RESUME}", err=True)
        raise
    except (OSError, sqlite3.Error) as error:
        raise RunError(f"the sweep cannot go on: {error}. Is the disk full? {_RESUME}") from error
    counts = summary.statuses
    print(
        f"{counts['ok']:,} ok, {counts['failed']:,} failed, {counts['skipped']:,} skipped "
        f"({summary.simulated:,} simulated, {summary.reused:,} reused) in {out / 'results.csv'}"
    )
    if reference is not None:
        with progress_bar("Confirming on gem5") as progress:
            errors = confirm_on(
                reference, loaded, plan, summary.outcomes, confirm, out, jobs, progress
            )
        print(
            f"{len(errors)} points on gem5: the model's worst error is {max(errors, default=0):.2%}"
        )
    if counts["failed"]:
        raise RunError(
            f"{counts['failed']:,} configurations failed. The first: {summary.first_failure}"
        )
