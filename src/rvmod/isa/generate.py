"""The C that follows from a description: the intrinsics, and the table that engines load."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rvmod import paths
from rvmod.isa.description import Instruction, InstructionSet
from rvmod.isa.meaning import FIELDS
from rvmod.toolchain.cache import cached, sources_digest
from rvmod.toolchain.compilers import HOST_C

INCLUDE = paths.ISA / "include"


def _bits(positions: frozenset[int]) -> int:
    return sum(1 << position for position in positions)


def _insn(instruction: Instruction) -> str:
    """The `.insn` directive, with a named `asm` operand in each field that is used."""
    match = instruction.match
    fields = FIELDS if instruction.format == "R4" else FIELDS[:3]
    registers = [
        f"%[{name}]" if field in instruction.fields else "x0" for field, name in enumerate(fields)
    ]
    numbers = f"{match & 0x7F:#04x}, {match >> 12 & 7}, {match >> 25}"
    return f".insn {instruction.format.lower()} {numbers}, {', '.join(registers)}"


def render(template: Path, described: InstructionSet) -> str:
    environment = Environment(
        loader=FileSystemLoader([template.parent, paths.ISA / "templates"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"bits": _bits, "insn": _insn}
    return environment.get_template(template.name).render(described=described, FIELDS=FIELDS)


def intrinsics_header(described: InstructionSet) -> str:
    return render(paths.ISA / "templates" / "intrinsics.h.jinja", described)


def table_source(described: InstructionSet) -> str:
    return render(paths.ISA / "templates" / "table.c.jinja", described)


def include_folders(described: InstructionSet) -> list[Path]:
    """Where a compiler finds <rvmod/intrinsics.h> with every described instruction in it."""
    header = intrinsics_header(described)

    def build(folder: Path) -> None:
        (folder / "rvmod").mkdir()
        (folder / "rvmod" / "intrinsics.h").write_text(header)

    return [cached("intrinsics", [header], build), INCLUDE]


def instruction_library(described: InstructionSet) -> Path:
    source = table_source(described)

    def build(folder: Path) -> None:
        (folder / "table.c").write_text(source)
        flags = ("-O2", "-shared", "-fPIC", f"-I{INCLUDE}")
        HOST_C.run(*flags, "table.c", "-o", "instructions.so", cwd=folder)

    inputs = [source, sources_digest(INCLUDE), HOST_C.version]
    return cached("instructions", inputs, build) / "instructions.so"
