"""Compiles the C library, and kernels that go with it, for this machine."""

import ctypes
import functools
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rvmod import paths
from rvmod.errors import RunError
from rvmod.toolchain.cache import cached, sources_digest
from rvmod.toolchain.compilers import HOST_C

NATIVE = paths.KERNELS / "native"
SOURCES = (*sorted(NATIVE.glob("*.c")), *sorted(NATIVE.glob("rns/*.c")))
# As in kernels/native/Makefile. Vector code names its own instructions.
FLAGS = ("-std=c11", "-O3", "-fPIC", "-pthread")
INCLUDES = (f"-I{paths.KERNELS / 'include'}", f"-I{paths.KERNELS / 'rns'}")

_PACKAGES = {"gmp.h": "libgmp-dev", "openssl/bn.h": "libssl-dev", "simde/": "libsimde-dev"}

Arguments = Sequence[str | Path]


def _compile(arguments: Arguments, text: str, folder: Path) -> None:
    (folder / "generated.c").write_text(text)
    try:
        HOST_C.run(
            *FLAGS, *INCLUDES, "-shared", "generated.c", *arguments, "-o", "code.so", cwd=folder
        )
    except RunError as error:
        for header, package in _PACKAGES.items():
            if header in str(error) and "No such file" in str(error):
                raise RunError(
                    f"<{header}> is missing. Install it: Debian's package is {package}."
                ) from error
        raise


def shared_object(
    arguments: Arguments = (), text: str = "", is_secret: bool = False
) -> ctypes.CDLL:
    """What comes from a secret leaves no trace in the cache."""
    if is_secret:
        with tempfile.TemporaryDirectory(prefix="rvmod-") as name:
            _compile(arguments, text, Path(name))
            return ctypes.CDLL(str(Path(name) / "code.so"))
    inputs = [
        sources_digest(paths.KERNELS),
        FLAGS,
        tuple(map(str, arguments)),
        text,
        HOST_C.version,
    ]
    folder = cached("native", inputs, functools.partial(_compile, arguments, text))
    return ctypes.CDLL(str(folder / "code.so"))
