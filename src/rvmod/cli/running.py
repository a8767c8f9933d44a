"""Carries out `rvmod run`, and says how each program ended."""

import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rvmod.cli.run_plans import Planned
from rvmod.documents import listing, unknown
from rvmod.engines import system
from rvmod.engines.base import CycleLimitError, Engine, Job, Run
from rvmod.engines.explanation import Explanation, summarise
from rvmod.engines.model import Model
from rvmod.engines.tracing import write_konata
from rvmod.errors import InputError, RunError
from rvmod.toolchain.processes import Echo

_MOST_NAMES = 5


@dataclass(frozen=True)
class Wanted:
    explain: bool
    region: str | None
    trace: Path | None
    trace_length: int
    out: Path | None


@dataclass(frozen=True)
class Ended:
    plan: Planned
    result: Run | RunError
    explanation: Explanation | None = None


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _observed(model: Model, plan: Planned, wanted: Wanted, echo: Echo | None) -> Ended:
    """A run that is stopped has an explanation too, of as far as it got."""
    with tempfile.TemporaryDirectory(prefix="rvmod-") as name:
        folder = Path(name)
        ending = model.observe(plan.job, folder, wanted.trace_length if wanted.trace else 0, echo)
        if wanted.trace:
            write_konata(folder / "timeline", plan.job, model.described, wanted.trace)
        try:
            result: Run | RunError = ending.run()
        except RunError as error:
            result = error
    summary, regions = ending.summary, list(system.regions_in(ending.summary["regions"]))
    if not wanted.explain:
        return Ended(plan, result)
    explanation = summarise(summary["explanation"], plan.job, summary["cycles"], regions)
    if wanted.region is None:
        return Ended(plan, result, explanation)
    if wanted.region in regions:
        return Ended(plan, result, explanation.within(wanted.region))
    if isinstance(result, RunError):
        return Ended(plan, result)
    raise InputError(f"{plan.name}: {unknown('region', wanted.region, regions)}")


def _run(engine: Engine, plan: Planned, wanted: Wanted, echo: Echo | None) -> Ended:
    try:
        if isinstance(engine, Model) and (wanted.explain or wanted.trace):
            return _observed(engine, plan, wanted, echo)
        return Ended(plan, engine.run(plan.job, echo))
    except RunError as error:
        return Ended(plan, error)


def _summary(engine: Engine, job: Job, run: Run) -> list[str]:
    def counts(cycles: int, instructions: int) -> str:
        timed = f"{cycles:,} cycles, " if engine.counts_cycles else ""
        return f"{timed}{instructions:,} instructions"

    where = f"{engine.name}, {job.core}" if engine.counts_cycles else engine.name
    where += ", from the first region" if job.fast_forward else ""
    # Spike does not count for a bare-metal program.
    total = [counts(run.cycles, run.instructions)] if run.cycles or run.instructions else []
    lines = [f"{where}: {', '.join([*total, f'exit status {run.exit_status}'])}"]
    lines += [
        f"  region {name}: {counts(each.cycles, each.instructions)}, "
        f"{each.calls:,} call{'s' * (each.calls != 1)}"
        for name, each in run.regions.items()
    ]
    lines += [
        f"  {name}: {executed:,} executed, {unreduced:,} with an unreduced operand"
        for name, (executed, unreduced) in run.uses.items()
        if executed
    ]
    if caveat := engine.caveat(job.machine, job.core):
        lines.append(f"warning: {caveat}")
    return lines


def _keep_files(job: Job, run: Run, folder: Path | None) -> None:
    """Under their relative paths, or their whole ones if they lie elsewhere."""
    start = (job.folder or Path()).resolve()
    files = {
        path.relative_to(start if path.is_relative_to(start) else path.anchor): content
        for path, content in run.files_written.items()
    }
    if not files:
        return
    names = [str(name) for name in files][:_MOST_NAMES]
    names += [f"{len(files) - _MOST_NAMES:,} more"] if len(files) > _MOST_NAMES else []
    if folder is None:
        _say(f"note: it wrote {listing(names)}, in memory only. --out DIR keeps what it writes.")
        return
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    _say(f"note: it wrote {listing(names)}, now in {folder}.")


def _explain(engine: Engine, endings: Sequence[Ended], wanted: Wanted) -> None:
    from rvmod.cli import explaining  # which is slow to import

    profiles = [
        explaining.Profile(each.plan.name, each.plan.job, each.explanation, each.result)
        for each in endings
        if each.explanation is not None
    ]
    if profiles:
        explaining.explain(profiles, engine.described, wanted.region, wanted.out)


def carry_out(engine: Engine, plans: Sequence[Planned], wanted: Wanted) -> int:
    """Only the first program's output is shown. Returns the last one's exit status."""
    if (wanted.explain or wanted.trace) and not isinstance(engine, Model):
        raise InputError(f"--explain and --trace need the model, not {engine.name}.")
    if wanted.trace and len(plans) > 1:
        raise InputError("--trace follows one program. Name one variant, and no --versus.")
    if wanted.out:
        wanted.out.mkdir(parents=True, exist_ok=True)
    engine.prepare({"riscv"})
    endings: list[Ended] = []
    runs: list[Run] = []
    failures = []
    for number, plan in enumerate(plans):
        echo = None if number else (sys.stdout.buffer, sys.stderr.buffer)
        endings.append(_run(engine, plan, wanted, echo))
        result = endings[-1].result
        if isinstance(result, RunError):
            advice = " If not, raise --max-cycles." if isinstance(result, CycleLimitError) else ""
            failures.append(f"{plan.name} on {engine.name}: {result}{advice}")
            continue
        label = f"{plan.name} on " if len(plans) > 1 else ""
        _say(label + "\n".join(_summary(engine, plan.job, result)))
        files = "second-files" if number else "files"
        _keep_files(plan.job, result, wanted.out and wanted.out / files)
        if fault := plan.fault_in(result, runs[0] if runs else None):
            failures.append(f"{plan.name}: {fault}")
        runs.append(result)
    _explain(engine, endings, wanted)
    if failures:
        raise RunError("\nrvmod: ".join(failures))
    if len(runs) == 2 and runs[0].cycles and runs[1].cycles:
        speedup = runs[0].cycles / runs[1].cycles
        _say(f"speedup of {plans[1].name} over {plans[0].name}, in total: {speedup:.3f}")
    return runs[-1].exit_status
