"""What a compiler really is, beyond what it says to `--version`."""

import os
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rvmod.toolchain import processes
from rvmod.toolchain.cache import digest, lasting_digest
from rvmod.toolchain.compilers import Compiler

_SEARCH_PATHS = ("CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX")


@dataclass(frozen=True)
class Fingerprint:
    digest: str  # the same wherever the same compiler is installed
    is_complete: bool  # False where a build may depend on something that the digest lacks


def fingerprint(compiler: Compiler, flags: Sequence[str]) -> Fingerprint:
    """Of the driver, of the programs and libraries that it would use, and of their options."""
    driver, command = Path(compiler.path), compiler.command
    # -save-temps gives the files between the passes fixed names; -### writes none of them.
    trial = (*flags, "-###", "-save-temps", "-nostdlib", "-xc", os.devnull, "-o", "program")
    passes = [
        line for line in processes.run([*command, *trial]).log.splitlines() if line[:1] == " "
    ]
    commands = [shlex.split(line) for line in passes]
    asked = (
        processes.run([*command, *flags, question]).stdout.decode(errors="surrogateescape").strip()
        for question in ("-print-prog-name=ld", "-print-libgcc-file-name")
    )
    used = [shutil.which(name) or name for name in (*(words[0] for words in commands), *asked)]
    contents = [
        lasting_digest(Path(name)) for name in (compiler.path, *used) if Path(name).is_file()
    ]
    options = [word for words in commands for word in words if "/" not in word]
    with driver.open("rb") as stream:
        is_script = stream.read(2) == b"#!"
    searches_elsewhere = any(os.environ.get(name) for name in _SEARCH_PATHS)
    return Fingerprint(digest(contents, options), not (is_script or searches_elsewhere))
