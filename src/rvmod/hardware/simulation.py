"""Runs cases through a design under Verilator."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rvmod.errors import RunError
from rvmod.hardware import tools
from rvmod.hardware.cases import Columns
from rvmod.hardware.designs import SOURCES, Design
from rvmod.toolchain import processes

BENCH = SOURCES / "bench" / "bench.cpp"

_FLAGS = ["--x-initial", "unique", "-Wno-fatal"]
_FAULTS = {
    "wrong": "gave {got} where the meaning gives {expected}",
    "withdrawn": "withdrew a result before it was taken",
    "unasked": "gave a result when it held no operation",
    "missing": "gave no result",
}


@dataclass(frozen=True)
class Observed:
    """In cycles, which say something of the circuit only in a run without stalls."""

    cases: int
    least_delay: int
    most_delay: int
    interval: int  # the longest between two results


def ports_header(design: Design) -> str:
    applying = "".join(f"unit.{port} = words[{at}]; " for at, port in enumerate(design.inputs))
    sampling = ", ".join(f"unit.{port}" for port in design.outputs)
    return (
        f"using Inputs = std::array<uint64_t, {len(design.inputs)}>;\n"
        f"using Outputs = std::array<uint64_t, {len(design.outputs)}>;\n"
        f"inline void apply(Vtop &unit, const Inputs &words) {{ {applying}}}\n"
        f"inline Outputs sample(const Vtop &unit) {{ return {{{sampling}}}; }}\n"
    )


def _fault(design: Design, cases: Columns, report: list[str]) -> str:
    place, how, *outputs = report
    case = {port: int(words[int(place)]) for port, words in cases.items()}
    fault = _FAULTS[how].format(
        got=", ".join(f"{int(word):#x}" for word in outputs),
        expected=", ".join(f"{case[port]:#x}" for port in design.outputs),
    )
    operands = ", ".join(f"{port} = {case[port]:#x}" for port in design.inputs)
    return f"{design.top} {fault}, for {operands}."


def simulate(design: Design, cases: Columns, stalled: bool = True) -> Observed:
    """Raises RunError at the first wrong result, or breach of the handshake."""
    headers = {"ports.h": ports_header(design)}
    bench = tools.verilate(
        design.top, design.sources, BENCH, design.parameters, flags=_FLAGS, headers=headers
    )
    rows = np.column_stack([cases[port] for port in (*design.inputs, *design.outputs)])
    with tempfile.NamedTemporaryFile() as file:
        rows.tofile(file.name)
        finished = processes.run([bench, file.name, "stalled" if stalled else "steady"])
    report = finished.stdout.decode().split()
    if finished.status == 1:
        raise RunError(_fault(design, cases, report))
    if finished.status != 0:
        raise RunError(f"the simulation of {design.top} failed: {finished.log}", finished.log)
    return Observed(*map(int, report))


def netlist_design(design: Design, netlists: tuple[Path, ...], cells: Path, folder: Path) -> Design:
    """A mapped design in plain Verilog, with each cell replaced by the library's function."""
    (folder / "cells.lib").symlink_to(cells)
    (folder / "mapped.v").write_text("".join(path.read_text() for path in netlists))
    commands = [
        "read_liberty -ignore_miss_func cells.lib",
        "read_verilog mapped.v",
        f"hierarchy -top {design.top}; flatten; splitnets; opt_clean -purge",
        f"write_verilog -noattr {design.top}.v",
    ]
    tools.yosys(commands, folder)
    return Design(folder / f"{design.top}.v", {}, design.inputs, design.outputs)
