"""Study files: a union of grids, each the product of its lists."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rvmod import paths
from rvmod.documents import Table, flattened, read_document, unknown
from rvmod.errors import InputError
from rvmod.experiments.grids import DEFAULTS, Grid, GridReader, Value
from rvmod.isa.description import InstructionSet, load_instructions
from rvmod.kernels.catalog import (
    NOT_APPLICABLE,
    Variant,
    fewest_channels,
    largest_modulus_bits,
    system_of,
)
from rvmod.machine import CORES, Machine, load_machine

MOST_CONFIGURATIONS = 1_000_000
DELAY_AXES = ("mul_delay", "addmod_delay", "mulmod_delay")

Settings = tuple[tuple[str, Value], ...]

_KEYS = ("grid", "machine", "instructions")
_SHOWN_WHEN_SET = ("word_bits", "cflags")


@dataclass(frozen=True, slots=True)
class Configuration:
    variant: Variant
    core: str
    settings: Settings  # machine axes that differ from the study's machine


@dataclass(frozen=True)
class Platform:
    """The instructions and the machine that all of a study's configurations start from."""

    isa_files: Sequence[Path]
    described: InstructionSet
    machine: Machine
    machine_name: str


@dataclass(frozen=True)
class Study:
    name: str
    platform: Platform
    grids: Sequence[Table]  # as they were written
    machine_axes: dict[str, str]  # those that the results show, each with its key in the machine
    defaults: dict[str, Table]  # by core: of those axes, and of word_bits and cflags if set
    configurations: list[Configuration]
    files: dict[str, Path]  # the user's kernels and word arithmetics, by the name that rows show


def shipped_studies() -> list[str]:
    return sorted(path.stem for path in paths.STUDIES.glob("*.toml"))


def find_study(name: str) -> Path:
    if name.lower() in shipped_studies() and not Path(name).is_file():
        return paths.STUDIES / f"{name.lower()}.toml"
    if not Path(name).exists() and Path(name).name == name and "." not in name:
        raise InputError(f"{unknown('study', name, shipped_studies())} A study can also be a file.")
    return Path(name)


def _variant(chosen: Table, grid: Grid) -> Variant:
    kernel, word_bits, bits = chosen["kernel"], chosen["word_bits"], chosen.pop("modulus_bits")
    if isinstance(kernel, str) and kernel.endswith("-p256"):
        bits = 256
    if system_of(kernel) != "rns":
        chosen |= {axis: NOT_APPLICABLE for axis in ("word", "extension") if axis not in grid}
    if bits:
        chosen["channels"] = channels = fewest_channels(kernel, bits, word_bits)
        chosen["spare_bits"] = largest_modulus_bits(kernel, channels, word_bits) - bits
    return Variant(**chosen)


def _expand(grid: Grid, defaults: dict[str, Table]) -> Iterator[Configuration]:
    machine_axes = sorted(axis for axis in grid if axis not in DEFAULTS)
    pairs = [[(axis, value) for value in grid[axis]] for axis in machine_axes]
    settings = {
        core: [
            tuple(pair for pair in combination if pair[1] != defaults[core][pair[0]])
            for combination in itertools.product(*pairs)
        ]
        for core in map(str, grid.get("core", [DEFAULTS["core"]]))
    }
    for values in itertools.product(*(grid.get(axis, [usual]) for axis, usual in DEFAULTS.items())):
        chosen: Table = dict(zip(DEFAULTS, values, strict=True))
        core = chosen.pop("core")
        variant = _variant(chosen, grid)
        yield from (Configuration(variant, core, each) for each in settings[core])


def _named_files(grids: Sequence[Grid], place: str) -> dict[str, Path]:
    values = (value for grid in grids for axis in grid.values() for value in axis)
    files = sorted({value for value in values if isinstance(value, Path)})
    named = {file.name: file for file in files}
    if len(named) < len(files):
        raise InputError(f"{place}: two files share a name, and rows would not tell them apart.")
    return named


def make_study(name: str, written: Sequence[Table], platform: Platform, folder: Path) -> Study:
    """Files that the grids name are found from `folder`."""
    if not written:
        raise InputError(f"{name} has no [[grid]].")
    reader = GridReader(platform.machine, folder)
    places = [f"{name}, grid {number}" for number in range(1, len(written) + 1)]
    grids = list(map(reader.read, written, places))
    size = sum(math.prod(map(len, grid.values())) for grid in grids)
    if size > MOST_CONFIGURATIONS:
        raise InputError(
            f"{name} has {size:,} configurations; the limit is {MOST_CONFIGURATIONS:,}."
        )
    for grid, place in zip(grids, places, strict=True):
        reader.check_machines(grid, place)

    mentioned = [axis for grid in grids for axis in grid]
    added = (f"{unit}_delay" for unit in platform.described.added_units)
    shown = (*DELAY_AXES, *added, *mentioned)
    machine_axes = {axis: reader.keys[axis] for axis in shown if axis not in DEFAULTS}
    values = dict(flattened(platform.machine.model_dump()))
    defaults = {
        core: {
            axis: values.get(key) or values[f"{key}.{core}"] for axis, key in machine_axes.items()
        }
        | {axis: DEFAULTS[axis] for axis in _SHOWN_WHEN_SET if axis in mentioned}
        for core in CORES
    }
    configurations = dict.fromkeys(each for grid in grids for each in _expand(grid, defaults))
    files = _named_files(grids, name)
    return Study(name, platform, written, machine_axes, defaults, list(configurations), files)


def load_platform(isa_files: Sequence[Path], machine_file: Path | None) -> Platform:
    described = load_instructions(isa_files)
    machine = load_machine(machine_file, described.added_units)
    return Platform(isa_files, described, machine, machine_file.name if machine_file else "default")


def _files(document: Table, key: str, study: Path) -> list[Path]:
    written = document.get(key, [])
    names = written if isinstance(written, list) else [written]
    if not all(isinstance(name, str) for name in names) or (key == "machine" and len(names) > 1):
        raise InputError(f"{study.name}: {key} must be the name of a file.")
    return [study.parent / name for name in names]


def load_study(
    path: Path, isa_files: Sequence[Path] = (), machine_file: Path | None = None
) -> Study:
    """`isa_files` add to the study's own descriptions; `machine_file` replaces its machine."""
    document = read_document(path)
    for key in document:
        if key not in _KEYS:
            advice = " Axes belong under [[grid]]." if key in (*DEFAULTS, *DELAY_AXES) else ""
            raise InputError(f"{path.name}: {unknown('key', key, _KEYS)}{advice}")
    platform = load_platform(
        [*_files(document, "instructions", path), *isa_files],
        machine_file or next(iter(_files(document, "machine", path)), None),
    )
    written = document.get("grid", [])
    grids = written if isinstance(written, list) else [written]
    return make_study(path.name, grids, platform, path.parent)
