"""Compiles the C library, and kernels that go with it, for this machine."""

import ctypes
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rvmod import paths
from rvmod.errors import RunError
from rvmod.toolchain.cache import cached, sources_digest
from rvmod.toolchain.compilers import HOST_C

NATIVE = paths.KERNELS / "native"
# These and the flags are as in kernels/native/Makefile. Vector code names its own instructions.
SOURCES = tuple(
    source
    for part in (".", "batch", "pmns", "rns")
    for source in sorted(NATIVE.glob(f"{part}/*.c"))
)
FLAGS = ("-std=c11", "-O3", "-fPIC", "-pthread")
INCLUDES = (f"-I{paths.KERNELS / 'include'}", f"-I{paths.KERNELS / 'rns'}")

_PACKAGES = {"gmp.h": "libgmp-dev", "openssl/bn.h": "libssl-dev", "simde/": "libsimde-dev"}

Arguments = Sequence[str | Path]


def _run(*arguments: str | Path, cwd: Path) -> str:
    try:
        return HOST_C.run(*FLAGS, *INCLUDES, *arguments, cwd=cwd)
    except RunError as error:
        for header, package in _PACKAGES.items():
            if header in str(error) and "No such file" in str(error):
                raise RunError(
                    f"<{header}> is missing. Install it: Debian's package is {package}."
                ) from error
        raise


def object_file(source: Path, flags: Sequence[str] = ()) -> Path:
    """Kept under its preprocessed text, so that an edit recompiles only what it touches."""
    expanded = _run(*flags, "-E", "-P", source, cwd=source.parent)
    inputs = [expanded, FLAGS, [flag for flag in flags if flag[:2] != "-D"], HOST_C.version]
    folder = cached("objects", inputs, lambda to: _run(*flags, "-c", source, "-o", "o.o", cwd=to))
    return folder / "o.o"


def shared_object(
    arguments: Arguments = (), text: str = "", is_secret: bool = False
) -> ctypes.CDLL:
    """What comes from a secret leaves no trace in the cache."""
    given = [str(each) for each in arguments]
    flags = [each for each in given if each.startswith("-") and not each.startswith("-l")]

    def build(folder: Path) -> None:
        (folder / "generated.c").write_text(text)
        inputs = [
            object_file(folder / each, flags) if each.endswith(".c") and not is_secret else each
            for each in ("generated.c", *given)
        ]
        _run("-shared", *inputs, "-o", "code.so", cwd=folder)

    if is_secret:
        with tempfile.TemporaryDirectory(prefix="rvmod-") as name:
            build(Path(name))
            return ctypes.CDLL(str(Path(name) / "code.so"))
    inputs = [sources_digest(paths.KERNELS), FLAGS, given, text, HOST_C.version]
    return ctypes.CDLL(str(cached("native", inputs, build) / "code.so"))
