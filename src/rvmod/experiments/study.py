"""Study files: a union of grids, each the product of its lists."""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rvmod import paths
from rvmod.documents import Table, choose, read_document, unknown, whole_number
from rvmod.errors import InputError
from rvmod.isa.description import InstructionSet, load_instructions
from rvmod.kernels.catalog import KERNELS, NOT_APPLICABLE, WORDS, Variant
from rvmod.machine import CORES, NOT_PIPELINED, Machine, flattened, load_machine
from rvmod.params.rns import MOST_CHANNELS
from rvmod.params.tables import EXTENSIONS

MOST_CONFIGURATIONS = 1_000_000
DELAY_AXES = ("mul_delay", "addmod_delay", "mulmod_delay")

Value = str | int | Path

_CHOICES = {
    "isa": ("riscv", "x86"),
    "core": CORES,
    "kernel": KERNELS,
    "word": (*WORDS, NOT_APPLICABLE),
    "extension": (*EXTENSIONS, NOT_APPLICABLE),
}
_DEFAULTS: dict[str, Value] = {
    "isa": "riscv",
    "core": "minor",
    "kernel": "rns-mul",
    "word": "instruction",
    "extension": "kawamura",
    "channels": 64,
}
_RANGE = re.compile(r"\s*(\d+)\s*\.\.\s*(\d+)\s*(?::\s*(\d+)\s*)?")


@dataclass(frozen=True)
class Configuration:
    variant: Variant
    core: str
    settings: tuple[tuple[str, Value], ...]  # machine axes that differ from the study's machine


@dataclass(frozen=True)
class Study:
    name: str
    described: InstructionSet
    machine: Machine
    machine_name: str
    machine_axes: dict[str, str]  # those that the results show, each with its key in the machine
    configurations: list[Configuration]

    def machine_for(self, settings: Sequence[tuple[str, Value]]) -> Machine:
        changes = {self.machine_axes[axis]: value for axis, value in settings}
        return self.machine.changed(changes, self.name)

    def defaults(self, core: str) -> dict[str, Value]:
        return _machine_defaults(self.machine, self.machine_axes, core)


def shipped_studies() -> list[str]:
    return sorted(path.stem for path in paths.STUDIES.glob("*.toml"))


def find_study(name: str) -> Path:
    if name.lower() in shipped_studies() and not Path(name).is_file():
        return paths.STUDIES / f"{name.lower()}.toml"
    if not Path(name).exists() and Path(name).name == name and "." not in name:
        raise InputError(f"{unknown('study', name, shipped_studies())} A study can also be a file.")
    return Path(name)


def _machine_keys(machine: Machine) -> dict[str, str]:
    """Every value of a machine is an axis: `l1d.size_kib` as l1d_size_kib, units as mul_delay."""
    keys = (key for key, _ in flattened(machine.resolved(CORES[0])))
    return {key.removeprefix("units.").replace(".", "_"): key for key in keys}


def _machine_defaults(machine: Machine, axes: dict[str, str], core: str) -> dict[str, Value]:
    values = dict(flattened(machine.model_dump()))
    return {axis: values.get(key) or values[f"{key}.{core}"] for axis, key in axes.items()}


def _numbers(item: object) -> Sequence[Value]:
    if isinstance(item, str) and item.strip().lower() == NOT_PIPELINED:
        return [NOT_PIPELINED]
    span = _RANGE.fullmatch(item) if isinstance(item, str) else None
    if span is None:
        return [whole_number(item)]
    first, last, step = int(span[1]), int(span[2]), int(span[3] or 1)
    if step == 0 or last < first or (last - first) // step >= 10_000:
        raise ValueError(f'the range "{item}" must rise, and hold at most 10,000 values.')
    return range(first, last + 1, step)


def _word(item: object, folder: Path) -> Value:
    if not str(item).strip().lower().endswith((".c", ".h")):
        return choose("word", item, _CHOICES["word"])
    path = (folder / str(item).strip()).resolve()
    if not path.is_file():
        raise ValueError(f"the word arithmetic {path} does not exist.")
    if re.search(r'["\\\n]', str(path)):
        raise ValueError(f"C cannot include {path}: its path has a quote or a backslash.")
    return path


class _GridReader:
    def __init__(self, machine: Machine, folder: Path) -> None:
        self.machine, self.folder = machine, folder
        self.keys = _machine_keys(machine)

    def read(self, grid: object, place: str) -> dict[str, list[Value]]:
        if not isinstance(grid, dict):
            raise InputError(f"{place}: a grid must be a table; write [[grid]] above its axes.")
        axes = {}
        for key, written in flattened(grid):
            axis = key.removeprefix("units.").replace(".", "_")
            items = written if isinstance(written, list) else [written]
            try:
                axes[axis] = list(dict.fromkeys(self._values(axis, items, place)))
            except ValueError as error:
                raise InputError(f"{place}: {error}") from error
        return axes

    def _values(self, axis: str, items: list[object], place: str) -> list[Value]:
        if axis not in _DEFAULTS and axis not in self.keys:
            raise ValueError(unknown("axis", axis, [*_DEFAULTS, *self.keys]))
        if not items:
            raise ValueError(f"{axis} is an empty list, which leaves nothing to run.")
        if axis == "word":
            return [_word(item, self.folder) for item in items]
        if axis in _CHOICES:
            return [choose(axis, item, _CHOICES[axis]) for item in items]
        try:
            values = [value for item in items for value in _numbers(item)]
        except ValueError as error:
            raise ValueError(f"{axis}: {error}") from error
        for value in values:
            if axis == "channels" and value not in range(1, MOST_CHANNELS + 1):
                raise ValueError(f"channels must be from 1 to {MOST_CHANNELS}, not {value}.")
            # A cache's geometry depends on several axes, and is checked once they are combined.
            if self.keys.get(axis, "").startswith("units."):
                self.machine.changed({self.keys[axis]: value}, place)
        return values


def _expand(
    axes: dict[str, list[Value]], defaults: dict[str, dict[str, Value]]
) -> list[Configuration]:
    program_axes = {axis: axes.get(axis, [default]) for axis, default in _DEFAULTS.items()}
    machine_axes = sorted(axis for axis in axes if axis not in _DEFAULTS)
    combinations = list(itertools.product(*(axes[axis] for axis in machine_axes)))
    settings = {
        core: [
            tuple(
                pair for pair in zip(machine_axes, values, strict=True) if pair[1] != usual[pair[0]]
            )
            for values in combinations
        ]
        for core, usual in defaults.items()
    }
    configurations = []
    for isa, core, kernel, word, extension, channels in itertools.product(*program_axes.values()):
        if kernel == "multiword-mul":
            word = word if "word" in axes else NOT_APPLICABLE
            extension = extension if "extension" in axes else NOT_APPLICABLE
        back_end = word if isinstance(word, Path) else str(word)
        variant = Variant(str(isa), str(kernel), back_end, str(extension), int(str(channels)))
        configurations += [Configuration(variant, str(core), each) for each in settings[str(core)]]
    return configurations


def _files(document: Table, key: str, study: Path) -> list[Path]:
    written = document.get(key, [])
    names = written if isinstance(written, list) else [written]
    if not all(isinstance(name, str) for name in names) or (key == "machine" and len(names) > 1):
        raise InputError(f"{study.name}: {key} must be the name of a file.")
    return [study.parent / name for name in names]


def _check_word_names(configurations: Sequence[Configuration], place: str) -> None:
    files = {each.variant.word for each in configurations if isinstance(each.variant.word, Path)}
    if len({file.name for file in files}) < len(files):
        raise InputError(
            f"{place}: two word files share a name, and rows would not tell them apart."
        )


def load_study(
    path: Path, isa_files: Sequence[Path] = (), machine_file: Path | None = None
) -> Study:
    """`isa_files` add to the study's own descriptions; `machine_file` replaces its machine."""
    document = read_document(path)
    for key in document:
        if key not in ("grid", "machine", "instructions"):
            advice = " Axes belong under [[grid]]." if key in (*_DEFAULTS, *DELAY_AXES) else ""
            raise InputError(
                f"{path.name}: {unknown('key', key, ('grid', 'machine', 'instructions'))}{advice}"
            )
    described = load_instructions([*_files(document, "instructions", path), *isa_files])
    machine_file = machine_file or next(iter(_files(document, "machine", path)), None)
    machine = load_machine(machine_file, described.added_units)

    written = document.get("grid")
    if written is None or written == []:
        raise InputError(f"{path.name} has no [[grid]].")
    reader = _GridReader(machine, path.parent)
    grids = [
        reader.read(grid, f"{path.name}, grid {number}")
        for number, grid in enumerate(written if isinstance(written, list) else [written], 1)
    ]
    size = sum(math.prod(map(len, axes.values())) for axes in grids)
    if size > MOST_CONFIGURATIONS:
        raise InputError(
            f"{path.name} has {size:,} configurations; the limit is {MOST_CONFIGURATIONS:,}."
        )

    added = (f"{unit}_delay" for unit in described.added_units)
    varied = (axis for axes in grids for axis in axes if axis not in _DEFAULTS)
    machine_axes = {axis: reader.keys[axis] for axis in (*DELAY_AXES, *added, *varied)}
    defaults = {core: _machine_defaults(machine, machine_axes, core) for core in CORES}
    configurations = list(dict.fromkeys(each for axes in grids for each in _expand(axes, defaults)))
    _check_word_names(configurations, path.name)
    machine_name = machine_file.name if machine_file else "default"
    return Study(path.name, described, machine, machine_name, machine_axes, configurations)
