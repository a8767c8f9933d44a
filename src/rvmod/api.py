"""The Python interface, which `import rvmod` offers. docs/python.md describes it."""

import contextlib
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from rvmod.documents import fold_keys
from rvmod.engines.opening import open_engine
from rvmod.experiments.plan import make_plan
from rvmod.experiments.running import available_cores
from rvmod.experiments.study import find_study, load_platform, load_study, make_study
from rvmod.experiments.sweep import run_sweep
from rvmod.results import merging, reading

Location = str | os.PathLike[str]
Grid = Mapping[str, object]


def read_results(folder: Location | None = None) -> pd.DataFrame:
    """The rows of a results folder, or without one the recorded gem5 results."""
    return (reading.read_results(Path(folder)) if folder else merging.read_recorded()).rows


def run_study(
    study: Location | Grid | Sequence[Grid],
    out: Location | None = None,
    *,
    engine: str = "model",
    gem5: Location | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    isa: Sequence[Location] = (),
    machine: Location | None = None,
) -> pd.DataFrame:
    """Runs a shipped study, a study file, a grid or a list of grids, and returns its rows.

    The arguments are those of `rvmod sweep`. Without `out`, nothing is kept. A configuration that
    fails is a row with the status `failed`; bad input raises InputError.
    """
    isa_files, machine_file = [Path(file) for file in isa], Path(machine) if machine else None
    if isinstance(study, str | os.PathLike):
        loaded = load_study(find_study(os.fspath(study)), isa_files, machine_file)
    else:
        grids = [dict(grid) for grid in ([study] if isinstance(study, Mapping) else study)]
        platform = load_platform(isa_files, machine_file)
        loaded = make_study("the study", fold_keys(grids, "the study"), platform, Path())
    simulator = open_engine(engine, loaded.platform.described, os.fspath(gem5) if gem5 else None)
    jobs = jobs or available_cores()
    plan = make_plan(loaded, simulator, jobs)
    with contextlib.ExitStack() as stack:
        folder = Path(out or stack.enter_context(tempfile.TemporaryDirectory(prefix="rvmod-")))
        run_sweep(loaded, simulator, plan, folder, jobs, lambda done, total: None, scheduler)
        return read_results(folder)
