import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rvmod.cli.options import (
    EngineName,
    Gem5Binary,
    IsaFiles,
    MachineFile,
    SpikeBinary,
)
from rvmod.errors import InputError, RunError

if TYPE_CHECKING:
    from rvmod.analysis.table import Table
    from rvmod.engines.base import Engine, Run

Delay = Annotated[int | None, typer.Option(metavar="N", help="[default: the machine's]")]


def _summary(engine: "Engine", core: str, ended: "Run") -> str:
    if engine.counts_cycles:
        counts = f"{ended.cycles:,} cycles, {ended.instructions:,} instructions"
        return f"{engine.name}, {core}: {counts}, exit status {ended.exit_status}"
    counts = f"{ended.instructions:,} instructions, " if ended.instructions else ""
    lines = [f"{engine.name}: {counts}exit status {ended.exit_status}"]
    lines += [
        f"  {name}: {executed:,} executed, {unreduced:,} with an unreduced operand"
        for name, (executed, unreduced) in ended.uses.items()
        if executed
    ]
    return "\n".join(lines)


def run(
    program: Annotated[Path, typer.Argument(help="A .c file with main, or an ELF file.")],
    engine: EngineName = "model",
    core: Annotated[str, typer.Option(metavar="minor|o3")] = "minor",
    mul_delay: Delay = None,
    addmod_delay: Delay = None,
    mulmod_delay: Delay = None,
    gem5: Gem5Binary = None,
    spike: SpikeBinary = None,
    isa: IsaFiles = None,
    machine: MachineFile = None,
    cflags: Annotated[str, typer.Option(metavar="FLAGS", help="More compiler flags.")] = "",
    max_cycles: Annotated[
        int | None,
        typer.Option(min=1, max=10**15, metavar="N", help="When to give up. [default: by engine]"),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Say where the model's cycles went.")
    ] = False,
    trace: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the model's pipeline for Konata.")
    ] = None,
    trace_length: Annotated[
        int, typer.Option(min=1, metavar="N", help="Instructions to trace.")
    ] = 100_000,
) -> None:
    """Run a program. Its output and exit status pass through."""
    from rvmod.building.builder import Builder
    from rvmod.building.programs import user_program
    from rvmod.cli.explaining import run_explained, show
    from rvmod.documents import chosen
    from rvmod.engines.base import Job
    from rvmod.engines.opening import open_engine
    from rvmod.isa.description import load_instructions
    from rvmod.machine import CORES, load_machine

    core = chosen("core", core, CORES)
    described = load_instructions(isa or [])
    delays = {"mul": mul_delay, "addmod": addmod_delay, "mulmod": mulmod_delay}
    changes = {f"units.{unit}.delay": delay for unit, delay in delays.items() if delay is not None}
    resolved = (
        load_machine(machine, described.added_units).changed(changes, "options").resolved(core)
    )
    try:
        flags = shlex.split(cflags)
    except ValueError as error:
        raise InputError(f"--cflags: {error}.") from error

    simulator = open_engine(engine, described, gem5, spike)
    limit = max_cycles or simulator.default_max_cycles
    builder = Builder("riscv", described, bare_metal=simulator.bare_metal, instruction_limit=limit)
    executable = user_program(program, builder, flags)
    simulator.prepare({"riscv"})
    job = Job(executable, "riscv", core, resolved, limit)
    tables: list[Table] = []
    try:
        if explain or trace:
            ended, tables = run_explained(simulator, job, trace, trace_length)
        else:
            ended = simulator.run(job)
    except RunError as error:
        sys.stdout.buffer.write(error.output)
        sys.stdout.flush()
        advice = " If not, raise --max-cycles." if str(error).endswith("endless loop?") else ""
        raise RunError(f"{program.name} on {simulator.name}: {error}{advice}") from error
    for stream, content in ((sys.stdout, ended.stdout), (sys.stderr, ended.stderr)):
        stream.buffer.write(content)
        stream.flush()
    print(_summary(simulator, core, ended), file=sys.stderr)
    if caveat := simulator.caveat(job):
        print(f"warning: {caveat}", file=sys.stderr)
    if explain:
        show(tables)
    raise typer.Exit(ended.exit_status)
