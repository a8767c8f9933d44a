from pathlib import Path
from typing import Annotated

import typer

from rvmod.cli.options import (
    EngineName,
    Gem5Binary,
    IsaFiles,
    Jobs,
    MachineFile,
    SpikeBinary,
    open_engine,
)
from rvmod.errors import InputError, RunError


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
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count, and simulate nothing.")
    ] = False,
) -> None:
    """Simulate a study and write DIR/results.csv. Run it again to resume."""
    from rvmod.cli.progress import progress_bar, status
    from rvmod.experiments.confirm import confirm_on
    from rvmod.experiments.plan import make_plan
    from rvmod.experiments.study import find_study, load_study
    from rvmod.experiments.sweep import available_cores, run_sweep

    loaded = load_study(find_study(study), isa or [], machine)
    jobs = jobs or available_cores()
    with status("Preparing the engine and compiling the kernels"):
        simulator = open_engine(engine, loaded.described, None if confirm else gem5, spike)
        if confirm and simulator.name != "model":
            raise InputError("--confirm checks the model on gem5, so the engine must be model.")
        reference = open_engine("gem5", loaded.described, gem5, None) if confirm else None
        plan = make_plan(loaded, simulator, jobs)
    print(
        f"{loaded.name}: {len(plan.steps):,} configurations, {len(plan.simulations):,} distinct "
        f"simulations, on {simulator.name} ({simulator.version})",
        flush=True,
    )
    if dry_run:
        return
    try:
        with progress_bar("Simulating") as progress:
            summary = run_sweep(loaded, simulator, plan, out, jobs, progress)
    except KeyboardInterrupt:
        typer.echo("Stopped. Finished simulations are kept; run it again to resume.", err=True)
        raise
    print(
        f"{summary.ok:,} ok, {summary.failed:,} failed, {summary.skipped:,} skipped "
        f"({summary.simulated:,} simulated, {summary.reused:,} reused) in {out / 'results.csv'}"
    )
    if reference is not None:
        with progress_bar("Confirming on gem5") as progress:
            errors = confirm_on(reference, plan, summary.rows, confirm, out, jobs, progress)
        print(
            f"{len(errors)} points on gem5: the model's worst error is {max(errors, default=0):.2%}"
        )
    if summary.failed:
        raise RunError(
            f"{summary.failed:,} configurations failed. The first: {summary.first_failure}"
        )
