"""What every engine takes and gives."""

import tempfile
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

from rvmod import paths
from rvmod.documents import Document
from rvmod.errors import RunError
from rvmod.isa import vector_units
from rvmod.isa.description import InstructionSet
from rvmod.isa.generate import INCLUDE, instruction_library, table_source
from rvmod.toolchain.cache import digest, file_digest, sources_digest
from rvmod.toolchain.processes import Command, Echo


@dataclass(frozen=True)
class Job:
    program: Path
    isa: str
    core: str
    machine: Document  # resolved for the core
    max_cycles: int
    arguments: tuple[str, ...] = ()  # after the program's name
    stdin: bytes = b""
    folder: Path | None = None  # where relative paths are read from; writes go to a scratch folder
    domains: tuple[str, ...] = ()  # "unit: expression", for units that accept only some operands
    fast_forward: bool = False  # run without timing up to the first region

    def timeout(self, slowest_cycles_per_second: int) -> float:
        """An engine that stops advancing never reaches the cycle limit."""
        return 300 + min(self.max_cycles / slowest_cycles_per_second, 86_400)


@dataclass(frozen=True)
class Region:
    """What lay between a name's marks, summed over its calls."""

    calls: int
    cycles: int
    instructions: int


@dataclass(frozen=True)
class Run:
    """A program that reached its exit."""

    exit_status: int
    stdout: bytes
    stderr: bytes
    cycles: int
    instructions: int
    marks: tuple[int, ...] = ()  # instruction counts at an x86 program's marks
    # From Spike: how often each added instruction ran, and how often on an unreduced operand.
    uses: dict[str, tuple[int, int]] = field(default_factory=dict)
    regions: dict[str, Region] = field(default_factory=dict)  # in order of first entry
    # The units of the described instructions that were decoded, on wrong paths too.
    units: frozenset[str] | None = None  # None where the engine cannot tell
    files_read: tuple[Path, ...] | None = None  # opened or looked for; None likewise
    files_written: dict[Path, bytes] = field(default_factory=dict)  # the host's are untouched


class CycleLimitError(RunError):
    """The program was still running at its job's limit."""


def shared_code(*modules: str) -> str:
    """A digest of the code that every engine's answers rest on, and of these modules here."""
    python = (Path(__file__).with_name(f"{name}.py") for name in ("base", "system", *modules))
    return digest(
        sources_digest(INCLUDE),
        sources_digest(paths.MODEL / "os"),
        *map(file_digest, [*python, Path(vector_units.__file__)]),
    )


class Engine(ABC):
    name: str
    version: str
    binary: Path
    identity: str  # changes whenever the engine could give another answer
    default_max_cycles: int  # for a user's program: about half a minute's worth
    counts_cycles = True
    bare_metal = False  # every engine runs programs built for Linux

    def __init__(self, described: InstructionSet) -> None:
        self.described = described
        self.library = instruction_library(described)
        self.instruction_units = [each.unit for each in described.instructions]
        self._libraries: dict[tuple[str, ...], Path] = {(): self.library}

    def _identify(self, *own: object) -> str:
        return digest(*own, self.described, table_source(self.described))

    def library_for(self, job: Job) -> Path:
        """The instruction table, with the job's domains."""
        if job.domains not in self._libraries:
            self._libraries[job.domains] = instruction_library(self.described, job.domains)
        return self._libraries[job.domains]

    @property
    def fixed_values(self) -> dict[str, int]:
        """The machine's values, by dotted key, that this engine has whatever it is given."""
        return {}

    def obstacle(self, isa: str) -> str | None:
        """Why this engine never runs such programs, if it does not."""
        return (
            None if isa == "riscv" else f"the {self.name} engine runs only RISC-V; x86 needs gem5"
        )

    def caveat(self, machine: Document, core: str) -> str:
        """Why cycles on this resolved machine deserve less trust than usual, if they do."""
        return ""

    def prepare(self, isas: set[str]) -> None:  # noqa: B027 (most engines need no check)
        """Raises unless the engine can be trusted with these instruction sets."""

    def run(self, job: Job, echo: Echo | None = None) -> Run:
        """Raises RunError if the program faults, hangs, or brings the engine down. The error holds
        what it had printed, and `echo` gets that as it comes."""
        with tempfile.TemporaryDirectory(prefix="rvmod-") as folder:
            return self.run_in(job, Path(folder), echo)

    @abstractmethod
    def command(self, job: Job, folder: Path) -> Command:
        """What `run_in` runs, in that folder. Any file that it needs is written there."""

    @abstractmethod
    def run_in(self, job: Job, folder: Path, echo: Echo | None = None) -> Run:
        """The folder is the simulation's alone, so that none overwrites another's files."""
