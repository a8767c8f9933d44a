"""Builds the C test programs with the library's own sources."""

import functools
from pathlib import Path

from rvmod import paths
from rvmod.native.building import FLAGS, INCLUDES, SOURCES
from rvmod.toolchain.cache import cached, file_digest, sources_digest
from rvmod.toolchain.compilers import HOST_C

STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Werror")
SANITIZED = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
EMULATED = ("-O1", "-DRVMOD_EMULATE_IFMA", "-Wno-psabi", "-Wno-error")


@functools.cache
def _objects(flags):
    def build(folder):
        HOST_C.run(*FLAGS, *STRICT, *flags, *INCLUDES, "-c", *SOURCES, cwd=folder)

    return sorted(cached("test-objects", [flags, sources_digest(paths.KERNELS)], build).glob("*.o"))


def program(name, flags=(), generated=(), macros=()):
    source = Path(__file__).with_name(name)

    def build(folder):
        files = [folder / f"generated{at}.c" for at in range(len(generated))]
        for file, text in zip(files, generated, strict=True):
            file.write_text(text)
        inputs = (*macros, source, *files, *_objects(flags))
        HOST_C.run(
            *FLAGS, *STRICT, *flags, *INCLUDES, *inputs, "-lgmp", "-o", "program", cwd=folder
        )

    inputs = [file_digest(source), flags, generated, macros, sources_digest(paths.KERNELS)]
    return cached("test-programs", inputs, build) / "program"
