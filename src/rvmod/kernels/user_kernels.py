"""A study's own kernel. Its right answer is what the same file computes natively with C's `%`."""

import shlex
from collections.abc import Container
from dataclasses import replace
from pathlib import Path

from rvmod.errors import RunError
from rvmod.kernels.building import Builder
from rvmod.kernels.catalog import Variant
from rvmod.toolchain import processes
from rvmod.toolchain.cache import cached
from rvmod.toolchain.compilers import HOST_C

WORK = 100_000  # as MeasuredProgram counts it: room for a few hundred million cycles

_NATIVE_SECONDS = 20
_NATIVE_MAIN = """#include <stdio.h>
int main(void) {
    for (size_t round = 0; round < workload_rounds; round++)
        workload_step();
    return printf("%llu", (unsigned long long)workload_result[0]) < 0;
}
"""


def workload_source(variant: Variant, defined: Container[str], rounds: int) -> str:
    """The definitions that kernels/programs/workload.h declares."""
    if "rvmod_kernel" not in defined:
        raise RunError(f"{variant.source.name} defines neither rvmod_kernel nor rvmod_rns_mul")
    setup = "static int ready; if (!ready) { ready = 1; rvmod_kernel_setup(); }"
    return (
        '#include <rvmod/kernel.h>\n#include "workload.h"\n'
        f"const size_t workload_rounds = {rounds}, workload_result_words = 1;\n"
        "uint64_t workload_result[1];\n"
        f"void workload_step(void) {{ {setup if 'rvmod_kernel_setup' in defined else ''}\n"
        "workload_result[0] = 31 * workload_result[0] + rvmod_kernel(); }\n"
    )


def native_answer(variant: Variant, builder: Builder, workload: str) -> int:
    macros = [flag for flag in shlex.split(variant.cflags) if flag.startswith(("-D", "-U", "-I"))]
    signedness = "-funsigned-char" if variant.isa == "riscv" else "-fsigned-char"
    definitions = replace(variant, word="modulo").definitions
    arguments = ["-std=gnu11", "-O1", signedness, *builder.includes, *definitions, *macros]

    def compute(folder: Path) -> None:
        (folder / "main.c").write_text(workload + _NATIVE_MAIN)
        sources = ("-xc", variant.source, folder / "main.c")
        HOST_C.run(*arguments, *sources, "-o", folder / "native", cwd=Path.cwd())
        finished = processes.run([folder / "native"], timeout=_NATIVE_SECONDS)
        if finished.status != 0 or not finished.stdout.isdigit():
            raise RunError(f"it ended with status {finished.status}", finished.log)
        (folder / "answer").write_bytes(finished.stdout)

    try:
        expanded = HOST_C.run("-E", "-P", *arguments, "-xc", variant.source, cwd=Path.cwd())
        inputs = [expanded, workload, signedness, HOST_C.version]
        return int((cached("native-answers", inputs, compute) / "answer").read_text())
    except RunError as error:
        raise RunError(
            f"{variant.source.name} must also run natively, to give the right answer: {error}",
            error.log,
        ) from error
