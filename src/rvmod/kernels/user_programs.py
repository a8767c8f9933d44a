"""A user's own program: a C file to compile, or an ELF file to check."""

from collections.abc import Sequence
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from rvmod.errors import InputError, RunError
from rvmod.kernels.building import RUNTIME, Builder

# Hosted, so that falling off the end of main returns 0; but loops must not become library calls.
_USER_FLAGS = ("-fhosted", "-fno-tree-loop-distribute-patterns")


def _check_elf(path: Path) -> None:
    try:
        with path.open("rb") as stream:
            if stream.read(4) != b"\x7fELF":
                raise InputError(f"{path} is neither a .c file nor an ELF file.")
            elf = ELFFile(stream)
            if elf["e_machine"] != "EM_RISCV" or elf.elfclass != 64:
                raise InputError(
                    f"{path} is not for 64-bit RISC-V, but for {elf.get_machine_arch()}."
                )
            segments = [elf._get_segment_header(number) for number in range(elf.num_segments())]
            kind = elf["e_type"]
    except ELFError as error:
        raise InputError(f"{path} is truncated or damaged.") from error
    if kind != "ET_EXEC" or any(segment["p_type"] == "PT_INTERP" for segment in segments):
        raise InputError(f"{path} is not a static executable; link it with -static.")
    if any(segment["p_offset"] + segment["p_filesz"] > path.stat().st_size for segment in segments):
        raise InputError(f"{path} is truncated.")


def _compile(source: Path, builder: Builder, flags: Sequence[str]) -> Path:
    code = builder.compile(source, (*_USER_FLAGS, *flags))
    try:
        return builder.program([code])
    except RunError as error:
        if "undefined reference" not in error.log or "reference to `main'" in error.log:
            raise
        if builder.bare_metal:
            raise RunError(
                f"{error}. On Spike there is no C library; see <rvmod/runtime.h>", error.log
            ) from error
    runtime = [
        builder.compile(RUNTIME / name, ["-DRVMOD_HOSTED"]) for name in ("linux.c", "print.c")
    ]
    return builder.link([code, *runtime], with_c_library=True)


def user_program(path: Path, builder: Builder, flags: Sequence[str] = ()) -> Path:
    """A C file gets rvmod's runtime, and the C library too if it calls into that."""
    if not path.is_file():
        raise InputError(f"{path} does not exist, or is not a file.")
    if path.suffix.lower() != ".c":
        _check_elf(path)
        return path.resolve()
    try:
        return _compile(path.resolve(), builder, flags)
    except RunError as error:
        raise InputError(f"{path} does not build. {error}\n{error.log}".rstrip()) from error
