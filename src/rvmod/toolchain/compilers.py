"""The compilers that rvmod calls."""

import functools
import os
import platform
import shutil
from dataclasses import dataclass
from pathlib import Path

from rvmod.errors import RunError
from rvmod.toolchain import processes


@dataclass(frozen=True)
class Compiler:
    default_name: str
    variable: str  # of the environment, which may name another program
    package: str  # Debian's

    @property
    def name(self) -> str:
        return os.environ.get(self.variable) or self.default_name

    @property
    def path(self) -> str:
        found = shutil.which(self.name)
        if found is None:
            raise RunError(
                f"{self.name} is not on PATH. Install it (Debian's package is {self.package}), "
                f"or name another compiler in ${self.variable}."
            )
        return found

    @property
    def version(self) -> str:
        return _version(self.path)

    def run(self, *arguments: str | Path, cwd: Path) -> str:
        finished = processes.run([self.path, *arguments], cwd)
        if finished.status != 0:
            errors = [line for line in finished.log.splitlines() if _is_error(line)]
            cause = (errors or finished.log.splitlines() or [f"status {finished.status}"])[0]
            raise RunError(f"{self.name} failed: {cause}", finished.log)
        return finished.stdout.decode(errors="surrogateescape")


def _is_error(line: str) -> bool:
    return "error" in line.lower() or "undefined reference" in line


@functools.cache
def _version(path: str) -> str:
    return processes.run([path, "--version"]).stdout.decode().partition("\n")[0]


RISCV = Compiler("riscv64-linux-gnu-gcc", "RVMOD_RISCV_CC", "gcc-riscv64-linux-gnu")
RISCV_CXX = Compiler("riscv64-linux-gnu-g++", "RVMOD_RISCV_CXX", "g++-riscv64-linux-gnu")
X86 = Compiler(
    "x86_64-linux-gnu-gcc",
    "RVMOD_X86_CC",
    "gcc" if platform.machine() == "x86_64" else "gcc-x86-64-linux-gnu",
)
HOST_C = Compiler("gcc", "RVMOD_CC", "gcc")
HOST_CXX = Compiler("g++", "RVMOD_CXX", "g++")
FOR_ISA = {"riscv": RISCV, "x86": X86}
