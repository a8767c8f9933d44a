"""llvm-mca's estimates for the inner loops of the AVX-512 kernels, on CPUs that are not at hand."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rvmod.documents import Document
from rvmod.errors import RunError
from rvmod.native.building import FLAGS, INCLUDES, NATIVE
from rvmod.toolchain import processes
from rvmod.toolchain.compilers import HOST_C

CPUS = ("icelake-server", "znver4")

_VERSIONS = range(30, 16, -1)  # Zen 4 has a model of its own from 17
# A loop's name, its file and its function.
_LOOPS = (
    ("RNS extension", "rns/avx512.c", "extend"),
    ("PMNS x y", "pmns/pmns_avx512.c", "double_by_diagonals"),
    ("PMNS square", "pmns/pmns_avx512.c", "square"),
    ("PMNS quotient", "pmns/pmns_avx512.c", "wrapping_by_diagonals"),
    ("PMNS q G", "pmns/pmns_avx512.c", "rounded_by_diagonals"),
    ("batch product", "batch/batch_avx512.c", "mul"),
    ("batch reduction", "batch/batch_avx512.c", "reduce"),
)
_MULTIPLY = re.compile(r"\t(?:vpmadd52|vfmadd)")
_ITERATIONS = 500


def find_llvm_mca() -> str:
    for name in (*(f"llvm-mca-{version}" for version in _VERSIONS), "llvm-mca"):
        if (path := shutil.which(name)) and _version(path) >= _VERSIONS[-1]:
            return path
    raise RunError(
        f"the estimates need llvm-mca {_VERSIONS[-1]} or later. Debian's package is llvm-19."
    )


def _version(path: str) -> int:
    found = re.search(rb"version (\d+)", processes.run([path, "--version"]).stdout)
    return int(found[1]) if found else 0


def inner_loops(assembly: str, function: str) -> Iterator[str]:
    """Each stretch from a label to a jump back to it, with no other jump between."""
    for body in re.findall(rf"^{function}(?:\.\w+)*:\n(.*?)\t\.size", assembly, re.M | re.S):
        for loop in re.finditer(
            r"^(\.L\d+):\n(?=((?:(?!\tj).*\n)*\tj(?!mp)\w+\t\1\n))", body, re.M
        ):
            yield loop[0] + loop[2]


def _cycles(tool: str, loop: Path, cpu: str) -> float:
    options = ("-mtriple=x86_64", f"-mcpu={cpu}", f"-iterations={_ITERATIONS}")
    done = processes.run([tool, *options, loop])
    found = re.search(rb"Total Cycles: +(\d+)", done.stdout)
    if done.status != 0 or found is None:
        raise RunError(f"llvm-mca could not estimate a loop for {cpu}.", done.log)
    return int(found[1]) / _ITERATIONS


def estimate() -> list[Document]:
    """For each function, the loop with the most multiplications."""
    tool, rows = find_llvm_mca(), []
    assembly = {
        file: HOST_C.run(*FLAGS, *INCLUDES, "-S", "-o", "-", file, cwd=NATIVE)
        for file in dict.fromkeys(file for _, file, _ in _LOOPS)
    }
    with tempfile.TemporaryDirectory(prefix="rvmod-") as folder:
        for name, file, function in _LOOPS:
            loops = inner_loops(assembly[file], function)
            loop = max(loops, key=lambda each: len(_MULTIPLY.findall(each)), default="")
            if not _MULTIPLY.search(loop):
                raise RunError(f"{HOST_C.version} left no AVX-512 loop in {function} of {file}.")
            (saved := Path(folder) / "loop.s").write_text(loop)
            rows.append(
                {"loop": name, "multiplications": len(_MULTIPLY.findall(loop))}
                | {cpu: _cycles(tool, saved, cpu) for cpu in CPUS}
                | {"source": f"Estimates by llvm-mca {_version(tool)}, for {HOST_C.version}."}
            )
    return rows
