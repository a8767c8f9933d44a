"""`rvmod doctor`: what is found, what is missing, and how to get it."""

import importlib.util
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from rvmod.errors import RvmodError

if TYPE_CHECKING:
    from rvmod.toolchain.compilers import Compiler

_SWEEPS = "sweeps"


@dataclass(frozen=True)
class _Piece:
    name: str
    needed_for: str
    look: Callable[[], str | None]  # says what it found; or gives None, or raises with the cause
    fix: str


def _apt(package: str) -> str:
    return f"{'' if os.geteuid() == 0 else 'sudo '}apt-get install {package}"


def _compiler(compiler: "Compiler", needed_for: str) -> _Piece:
    def look() -> str | None:
        return compiler.version if shutil.which(compiler.name) else None

    fix = f"{_apt(compiler.package)}, or name another in ${compiler.variable}"
    return _Piece(compiler.name, needed_for, look, fix)


def _header(compiler: "Compiler", header: str, package: str, needed_for: str) -> _Piece:
    def look() -> str | None:
        try:
            compiler.run("-E", "-xc", f"-include{header}", os.devnull, cwd=Path("/"))
        except RvmodError:
            return None
        return f"<{header}>"

    return _Piece(package, needed_for, look, _apt(package))


def _cache() -> str | None:
    from rvmod import paths

    try:
        paths.cache().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=paths.cache()):
            return str(paths.cache())
    except OSError:
        return None


def _gem5() -> str:
    from rvmod.engines.gem5 import Gem5, find_gem5
    from rvmod.isa.description import load_instructions

    gem5 = Gem5(load_instructions(), find_gem5())
    return f"{gem5.binary}, {gem5.version}, patched, for {' and '.join(gem5.isas)}"


def _synthesis() -> list[_Piece]:
    from rvmod.hardware import tools
    from rvmod.hardware.mapping import DEFAULT_LIBERTY

    def cells() -> str | None:
        return str(DEFAULT_LIBERTY) if DEFAULT_LIBERTY.is_file() else None

    pip = f"{sys.executable} -m pip install {tools.YOSYS_REQUIREMENT}"
    return [
        _Piece("Yosys", "synth", tools.yosys_version, pip),
        _Piece("OpenSTA", "synth", tools.opensta_version, _apt("opensta")),
        _Piece("Verilator", "synth and --circuit", tools.verilator_version, _apt("verilator")),
        _Piece("the cell library", "synth without --liberty", cells, _apt("qflow-tech-osu018")),
    ]


def _pieces() -> list[_Piece]:
    from rvmod.engines.spike import find_spike, install_command
    from rvmod.toolchain.compilers import HOST_C, HOST_CXX, RISCV, X86

    def dask() -> str | None:
        return "distributed" if importlib.util.find_spec("distributed") else None

    gem5_fix = "run `rvmod patch gem5 DIR` on gem5 24.0 or later, build it, and export GEM5=BINARY"
    return [
        _Piece("the cache", _SWEEPS, _cache, "export RVMOD_CACHE=FOLDER, one that you can write"),
        *(_compiler(each, _SWEEPS) for each in (HOST_C, HOST_CXX, RISCV)),
        _compiler(X86, "x86 rows"),
        _header(RISCV, "stdio.h", "libc6-dev-riscv64-cross", "programs that use the C library"),
        _header(HOST_C, "gmp.h", "libgmp-dev", "calc, sign and bench"),
        _header(HOST_C, "openssl/bn.h", "libssl-dev", "bench"),
        _Piece("gem5", "--engine gem5", _gem5, gem5_fix),
        _Piece("Spike", "--engine spike", lambda: str(find_spike()), install_command()),
        _Piece("dtc", "--engine spike", lambda: shutil.which("dtc"), _apt("device-tree-compiler")),
        *_synthesis(),
        _Piece("Dask", "--scheduler", dask, f"{sys.executable} -m pip install distributed"),
        _Piece(
            "setpriv",
            "ending simulations with a killed sweep",
            lambda: shutil.which("setpriv"),
            _apt("util-linux"),
        ),
    ]


def doctor() -> None:
    """Say what is found, what is missing, and how to get it."""
    can_sweep = True
    for piece in _pieces():
        try:
            found, cause = piece.look(), ""
        except (RvmodError, OSError) as error:
            found, cause = None, f"\n         {error}"
        if found:
            print(f"found    {piece.name}: {found}")
        else:
            print(f"missing  {piece.name}, needed for {piece.needed_for}{cause}")
            print(f"         Fix: {piece.fix}")
            can_sweep = can_sweep and piece.needed_for != _SWEEPS
    raise typer.Exit(0 if can_sweep else 1)
