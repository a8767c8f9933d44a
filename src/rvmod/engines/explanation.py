"""Turns what the model noted of a run into sums by function, and a trace for the Konata viewer."""

import bisect
import heapq
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from rvmod.documents import Table
from rvmod.engines.base import Job
from rvmod.isa.description import InstructionSet
from rvmod.toolchain import processes

UNNAMED = "(no symbol)"


@dataclass(frozen=True)
class Explanation:
    causes: list[str]
    by_function: dict[str, list[int]]  # cycles for each cause, then the instructions committed
    utilisation: dict[str, tuple[int, float]]  # operations, and the share of issue slots they took


def _functions(program: Path) -> list[tuple[int, int, str]]:
    with program.open("rb") as stream:
        table = ELFFile(stream).get_section_by_name(".symtab")
        found = table.iter_symbols() if isinstance(table, SymbolTableSection) else ()
        return sorted(
            (each["st_value"], each["st_size"], each.name)
            for each in found
            if each["st_info"]["type"] == "STT_FUNC"
        )


def summarise(noted: Table, job: Job, cycles: int) -> Explanation:
    causes = [*noted["causes"], *(f"{unit} unit" for unit in noted["units"])]
    functions = _functions(job.program)
    starts = [start for start, _, _ in functions]
    by_function: dict[str, list[int]] = {}

    def charge(name: str, counts: list[int]) -> None:
        before = by_function.get(name, [0] * len(counts))
        by_function[name] = [a + b for a, b in zip(before, counts, strict=True)]

    for pc, counts in noted["charges"]:
        start, size, name = functions[bisect.bisect(starts, pc) - 1] if functions else (0, 0, "")
        charge(name if start <= pc < start + size else UNNAMED, counts)
    # The exit call itself never commits.
    charge(UNNAMED, [noted["exit_cycles"] * (cause == "serialising") for cause in [*causes, ""]])

    ports = job.machine["o3"]["memory_ports"] if job.core == "o3" else 1
    shapes = job.machine["units"] | {"memory": {"count": ports, "interval": 1}}
    utilisation = {
        unit: (count, count * shapes[unit]["interval"] / (shapes[unit]["count"] * cycles))
        for unit, count in zip(noted["units"], noted["operations"], strict=True)
    }
    return Explanation(causes, by_function, utilisation)


def _disassembly(program: Path) -> dict[int, str]:
    objdump = shutil.which("riscv64-linux-gnu-objdump")
    listing = (
        processes.run([objdump, "-d", "--no-show-raw-insn", program]).stdout if objdump else b""
    )
    lines = re.findall(r"^ *([0-9a-f]+):\t(.*)", listing.decode(errors="replace"), re.MULTILINE)
    return {int(address, 16): " ".join(text.split()) for address, text in lines}


def _events(timeline: Path, job: Job, described: InstructionSet) -> Iterator[tuple[int, str]]:
    """In order of time. Instructions are fetched in order, so few are ever waiting here."""
    names = _disassembly(job.program)
    waiting: list[tuple[int, int, int, str]] = []
    with timeline.open() as lines:
        for number, line in enumerate(lines):
            *numbers, unit, last = line.split()
            pc, word, fetched, decoded, issued, committed = map(int, [*numbers, last])
            while waiting and waiting[0][0] <= fetched:
                cycle, _, _, command = heapq.heappop(waiting)
                yield cycle, command
            label = (
                added.spelled(word)
                if (added := described.find(word))
                else names.get(pc, f"{word:#x}")
            )
            finished = min(
                committed, issued + job.machine["units"].get(unit, {"delay": committed})["delay"]
            )
            stages = {
                "F": fetched,
                "D": decoded,
                "W": min(decoded + 1, issued),
                "X": issued,
                "C": finished,
            }
            commands = [
                (fetched, f"I\t{number}\t{number}\t0"),
                (fetched, f"L\t{number}\t0\t{pc:x}: {label}"),
            ]
            commands += [(cycle, f"S\t{number}\t0\t{stage}") for stage, cycle in stages.items()]
            commands.append((committed + 1, f"R\t{number}\t{number}\t0"))
            for order, (cycle, command) in enumerate(commands):
                heapq.heappush(waiting, (cycle, number, order, command))
    for cycle, _, _, command in sorted(waiting):
        yield cycle, command


def write_konata(timeline: Path, job: Job, described: InstructionSet, trace: Path) -> None:
    now = 0
    with trace.open("w") as out:
        out.write("Kanata\t0004\nC=\t0\n")
        for cycle, command in _events(timeline, job, described):
            if cycle > now:
                out.write(f"C\t{cycle - now}\n")
                now = cycle
            out.write(f"{command}\n")
