"""Makes an executable of a user's C, C++ and assembly sources, objects and archives."""

from collections.abc import Sequence
from pathlib import Path

from rvmod.building.builder import RUNTIME, Builder, symbols
from rvmod.building.elf import check_elf
from rvmod.building.project import Built, Project
from rvmod.documents import listing
from rvmod.errors import InputError, RunError
from rvmod.toolchain.compilers import RISCV_CXX

LANGUAGES = {
    ".c": "c",
    **dict.fromkeys((".cc", ".cpp", ".cxx", ".c++"), "c++"),
    ".s": "assembler",
    ".S": "assembler-with-cpp",
}
LINKED_AS_THEY_ARE = (".o", ".a")

# Hosted, so that falling off the end of main returns 0; but loops must not become library calls.
_USER_FLAGS = ("-fhosted", "-fno-tree-loop-distribute-patterns")
_ONLY_FOR_C = ("-std=gnu11", "-ffreestanding", "-fhosted")
_STATIC = ("-static", "-no-pie", "-Wl,--build-id=none")


def language_of(source: Path) -> str | None:
    """None for an object or an archive. Raises ValueError for any other kind of file."""
    language = LANGUAGES.get(source.suffix) or LANGUAGES.get(source.suffix.lower())
    if language is None and source.suffix.lower() not in LINKED_AS_THEY_ARE:
        kinds = listing([*LANGUAGES, *LINKED_AS_THEY_ARE])
        raise ValueError(f"{source.name} is not a kind of source. The kinds are {kinds}.")
    return language


def _compiled(project: Project, source: Path, flags: Sequence[str]) -> Built:
    language = language_of(source)
    if language is None:
        return Built(source, frozenset([source]))
    own = [*project.builder.flags, *_USER_FLAGS]
    if language == "c++":
        own = [flag for flag in own if flag not in _ONLY_FOR_C]
    compiler = RISCV_CXX if language == "c++" else None
    return project.compile(source, [*own, *flags, f"-x{language}"], compiler)


def _linked(
    project: Project, objects: Sequence[Path], flags: Sequence[str], has_cxx: bool
) -> Built:
    builder = project.builder
    flags = [*builder.flags, *_STATIC, *flags]
    if any("_start" in symbols(each) for each in objects if each.suffix == ".o"):
        return project.link(objects, [*flags, "-nostdlib", "-lgcc"])
    small = [builder.compile(RUNTIME / name) for name in ("linux.c", "print.c", "memory.c")]
    try:
        return project.link([*objects, *small], [*flags, "-nostdlib", "-lgcc"])
    except RunError:
        hosted = [
            builder.compile(RUNTIME / name, ["-DRVMOD_HOSTED"]) for name in ("linux.c", "print.c")
        ]
        return project.link([*objects, *hosted], [*flags, "-lm"], RISCV_CXX if has_cxx else None)


def build_program(project: Project, sources: Sequence[Path], flags: Sequence[str] = ()) -> Built:
    """With rvmod's small runtime, or with the C library if the program needs more than that."""
    parts = [_compiled(project, source, flags) for source in sources]
    has_cxx = "c++" in map(language_of, sources)
    program = _linked(project, [part.path for part in parts], flags, has_cxx)
    return Built(program.path, program.read.union(*(part.read for part in parts)))


def user_program(path: Path, builder: Builder, flags: Sequence[str] = ()) -> Path:
    """A source file to build, or an ELF file to check."""
    if not path.is_file():
        raise InputError(f"{path} does not exist, or is not a file.")
    if path.suffix.lower() not in LANGUAGES:
        check_elf(path)
        return path.resolve()
    try:
        return build_program(Project(builder, Path()), [path.resolve()], flags).path
    except RunError as error:
        raise InputError(f"{path} does not build. {error}\n{error.log}".rstrip()) from error
