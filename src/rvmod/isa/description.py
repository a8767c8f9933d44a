"""Instruction descriptions: Xmodarith's own, and those that users add to it."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rvmod import paths
from rvmod.documents import Strict, Table, choose, read_document, unknown, validate, whole_number
from rvmod.errors import InputError
from rvmod.isa.meaning import FIELDS, Meaning, translate

BUILT_IN_FILE = paths.ISA / "xmodarith.toml"
BUILT_IN_UNITS = ("alu", "mul", "div", "addmod", "mulmod")
MOST_ADDED_UNITS = 8
MOST_STATE_REGISTERS = 4

FIELD_SHIFTS = (7, 15, 20, 27)
OPCODES = {"custom-0": 0x0B, "custom-1": 0x2B, "custom-2": 0x5B}
_GEM5_OPCODE = 0x7B
_STANDARD_OPCODES = {
    0x03: "LOAD", 0x07: "LOAD-FP", 0x0F: "MISC-MEM", 0x13: "OP-IMM", 0x17: "AUIPC",
    0x1B: "OP-IMM-32", 0x23: "STORE", 0x27: "STORE-FP", 0x2F: "AMO", 0x33: "OP", 0x37: "LUI",
    0x3B: "OP-32", 0x43: "MADD", 0x47: "MSUB", 0x4B: "NMSUB", 0x4F: "NMADD", 0x53: "OP-FP",
    0x57: "OP-V", 0x63: "BRANCH", 0x67: "JALR", 0x6F: "JAL", 0x73: "SYSTEM",
}  # fmt: skip


def _identifier(word: str) -> str:
    name = word.strip().lower()
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,30}", name):
        raise ValueError(f'"{word}" must be a letter followed by at most 30 letters, digits and _')
    return name


def _opcode(value: object) -> int:
    if isinstance(value, str) and not value.strip()[:1].isdigit():
        named = OPCODES | {"custom-3": _GEM5_OPCODE}
        return named[choose("opcode", value, named)]
    return whole_number(value)


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


Name = Annotated[str, AfterValidator(_identifier)]
Number = Annotated[int, BeforeValidator(whole_number), Field(ge=0)]


class _Entry(Strict):
    name: Name
    format: Annotated[str, BeforeValidator(lambda word: choose("format", word, ("R", "R4")))]
    opcode: Annotated[int, BeforeValidator(_opcode)]
    funct3: Number = Field(le=7)
    funct2: Number | None = Field(default=None, le=3)
    funct7: Number | None = Field(default=None, le=127)
    meaning: str
    unit: Name
    delay: Number | None = Field(default=None, ge=1, le=256)

    @model_validator(mode="after")
    def _check_encoding(self) -> "_Entry":
        wanted, unwanted = ("funct2", "funct7") if self.format == "R4" else ("funct7", "funct2")
        if getattr(self, wanted) is None or getattr(self, unwanted) is not None:
            raise ValueError(f"{self.name} has format {self.format}: give {wanted}, not {unwanted}")
        if self.opcode not in OPCODES.values():
            owner = f"the standard's {_STANDARD_OPCODES.get(self.opcode, 'reserved')} instructions"
            if self.opcode == _GEM5_OPCODE:
                owner = "gem5's pseudo-instructions (custom-3)"
            raise ValueError(
                f"{self.name} uses opcode {self.opcode:#04x}, which belongs to {owner}. "
                "Use custom-0, custom-1 or custom-2"
            )
        return self


class _Document(Strict):
    state: Annotated[list[Name], BeforeValidator(_as_list)] = Field(default_factory=list)
    instruction: Annotated[list[_Entry], BeforeValidator(_as_list)]


@dataclass(frozen=True)
class Instruction:
    name: str
    format: str
    match: int
    meaning: Meaning
    source: str  # the meaning as it was written
    unit: str

    @property
    def fields(self) -> tuple[int, ...]:
        """The register fields in use, in assembly order. The others must be zero."""
        used = self.meaning.reads | self.meaning.writes
        return tuple(field for field in range(len(FIELDS)) if field in used)

    @property
    def mask(self) -> int:
        return 0xFFFFFFFF & ~sum(31 << FIELD_SHIFTS[field] for field in self.fields)

    def spelled(self, word: int) -> str:
        return f"{self.name} " + ",".join(
            f"x{word >> FIELD_SHIFTS[field] & 31}" for field in self.fields
        )

    def encode(self, registers: Sequence[int]) -> int:
        """The word for register numbers given as rd, rs1, rs2, rs3; unused ones are ignored."""
        return self.match | sum(registers[field] << FIELD_SHIFTS[field] for field in self.fields)


@dataclass(frozen=True)
class InstructionSet:
    instructions: tuple[Instruction, ...] = ()
    state: tuple[str, ...] = ()
    added_delays: tuple[tuple[str, int], ...] = ()  # of the units that the default machine lacks

    @property
    def added_units(self) -> dict[str, Table]:
        return {unit: {"delay": delay} for unit, delay in self.added_delays}

    def find(self, word: int) -> Instruction | None:
        return next((each for each in self.instructions if word & each.mask == each.match), None)


def _instruction(entry: _Entry, state: Sequence[str]) -> Instruction:
    fields = FIELDS if entry.format == "R4" else FIELDS[:3]
    match = (entry.funct2 or entry.funct7 or 0) << 25 | entry.funct3 << 12 | entry.opcode
    meaning = translate(entry.meaning, fields, state)
    return Instruction(entry.name, entry.format, match, meaning, entry.meaning.strip(), entry.unit)


def _note_unit(entry: _Entry, delays: dict[str, int]) -> None:
    if entry.unit in BUILT_IN_UNITS:
        if entry.delay is not None:
            raise ValueError(
                f"the machine sets the delay of unit {entry.unit}. "
                "Remove the delay, or name a new unit"
            )
    elif entry.delay is None:
        if entry.unit not in delays:
            choices = [*BUILT_IN_UNITS, *delays]
            raise ValueError(f"{unknown('unit', entry.unit, choices)} A new unit needs a delay")
    elif delays.setdefault(entry.unit, entry.delay) != entry.delay:
        raise ValueError(f"unit {entry.unit} already has delay {delays[entry.unit]}")
    if len(delays) > MOST_ADDED_UNITS:
        raise ValueError(f"at most {MOST_ADDED_UNITS} units can be added")


def _check_distinct(instructions: Sequence[Instruction], place: str) -> None:
    for first, second in itertools.combinations(instructions, 2):
        if first.name == second.name:
            raise InputError(f"{place}: {first.name} is described twice.")
        if (first.match ^ second.match) & first.mask & second.mask == 0:
            raise InputError(
                f"{place}: the encodings of {first.name} and {second.name} overlap; "
                f"both take {first.match | second.match:#010x}."
            )


def _extended(base: InstructionSet, path: Path) -> InstructionSet:
    document = validate(_Document, read_document(path), path.name)
    state = tuple(dict.fromkeys([*base.state, *document.state]))
    if len(state) > MOST_STATE_REGISTERS or set(state) & set(FIELDS):
        raise InputError(
            f"{path.name}: there are at most {MOST_STATE_REGISTERS} state registers, "
            "and none may be named like a register field."
        )
    instructions, delays = list(base.instructions), dict(base.added_delays)
    for entry in document.instruction:
        try:
            instructions.append(_instruction(entry, state))
            _note_unit(entry, delays)
        except ValueError as error:
            raise InputError(f"{path.name}, {entry.name}: {str(error).rstrip('.')}.") from error
    _check_distinct(instructions, path.name)
    return InstructionSet(tuple(instructions), state, tuple(delays.items()))


def load_instructions(files: Sequence[Path] = ()) -> InstructionSet:
    """Xmodarith, followed by the instructions of each file."""
    described = InstructionSet()
    for path in dict.fromkeys(file.resolve() for file in (BUILT_IN_FILE, *files)):
        described = _extended(described, path)
    return described
