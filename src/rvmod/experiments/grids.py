"""Reads one grid of a study: its axes, and the values of each."""

import itertools
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from rvmod.documents import axis_named, choose, flattened, unknown, whole_number
from rvmod.errors import InputError
from rvmod.kernels.catalog import (
    KERNELS,
    NOT_APPLICABLE,
    WORD_BITS,
    WORDS,
    largest_modulus_bits,
)
from rvmod.machine import CORES, GEOMETRY, NOT_PIPELINED, Machine
from rvmod.params.rns import MOST_CHANNELS
from rvmod.params.tables import EXTENSIONS

Value = str | int | Path
Grid = dict[str, list[Value]]

# The axes that are not values of the machine. A modulus of 0 bits is the largest that fits.
DEFAULTS: dict[str, Value] = {
    "isa": "riscv",
    "core": "minor",
    "kernel": "rns-mul",
    "word": "instruction",
    "extension": "kawamura",
    "channels": 64,
    "word_bits": WORD_BITS[0],
    "modulus_bits": 0,
    "cflags": "",
}

_CHOICES = {
    "isa": ("riscv", "x86"),
    "core": CORES,
    "kernel": KERNELS,
    "word": (*WORDS, NOT_APPLICABLE),
    "extension": (*EXTENSIONS, NOT_APPLICABLE),
}
_SMALLEST_MODULUS_BITS = 8
_RANGE = re.compile(r"\s*(\d+)\s*\.\.\s*(\d+)\s*(?::\s*(\d+)\s*)?")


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


def _flags(item: object) -> str:
    if not isinstance(item, str):
        raise ValueError(f'"{item}" is not text, such as "-O2 -funroll-loops".')
    return shlex.join(shlex.split(item))


def _file(item: object, folder: Path) -> Path:
    path = (folder / str(item).strip()).resolve()
    if not path.is_file():
        raise ValueError(f"{path} does not exist.")
    if re.search(r'["\\\n]', str(path)):
        raise ValueError(f"C cannot include {path}: its path has a quote or a backslash.")
    return path


def _limits(axis: str) -> range:
    if axis == "channels":
        return range(1, MOST_CHANNELS + 1)
    if axis == "word_bits":
        return range(min(WORD_BITS), max(WORD_BITS) + 1)
    largest = largest_modulus_bits(KERNELS[0], MOST_CHANNELS, min(WORD_BITS))
    return range(_SMALLEST_MODULUS_BITS, largest + 1)


class GridReader:
    def __init__(self, machine: Machine, folder: Path) -> None:
        self.machine, self.folder = machine, folder
        self.keys = {axis_named(key): key for key, _ in flattened(machine.resolved(CORES[0]))}

    def read(self, written: object, place: str) -> Grid:
        if not isinstance(written, dict):
            raise InputError(f"{place}: a grid must be a table; write [[grid]] above its axes.")
        grid: Grid = {}
        for key, value in flattened(written):
            axis = axis_named(key)
            items = list(value) if isinstance(value, list | tuple | range) else [value]
            try:
                if axis in grid:
                    raise ValueError(f"{axis} is set twice, in different spellings.")
                grid[axis] = list(dict.fromkeys(self._values(axis, items)))
            except ValueError as error:
                raise InputError(f"{place}: {error}") from error
        if "channels" in grid and "modulus_bits" in grid:
            raise InputError(f"{place}: give channels or modulus_bits, since each sets the other.")
        return grid

    def _values(self, axis: str, items: list[object]) -> list[Value]:
        if axis not in DEFAULTS and axis not in self.keys:
            raise ValueError(unknown("axis", axis, [*DEFAULTS, *self.keys]))
        if not items:
            raise ValueError(f"{axis} is an empty list, which leaves nothing to run.")
        if axis in _CHOICES:
            return [self._choice(axis, item) for item in items]
        try:
            if axis == "cflags":
                return [_flags(item) for item in items]
            values = [value for item in items for value in _numbers(item)]
        except ValueError as error:
            raise ValueError(f"{axis}: {error}") from error
        if axis in DEFAULTS:
            limits = _limits(axis)
            for value in values:
                if value not in limits:
                    raise ValueError(
                        f"{axis} must be from {limits[0]} to {limits[-1]}, not {value}."
                    )
        return values

    def _choice(self, axis: str, item: object) -> Value:
        if axis in ("kernel", "word") and str(item).strip().lower().endswith((".c", ".h")):
            return _file(item, self.folder)
        return choose(axis, item, _CHOICES[axis])

    def check_machines(self, grid: Grid, place: str) -> None:
        """Raises unless every machine of the grid is valid, without making each of them."""
        varied = {self.keys[axis]: values for axis, values in grid.items() if axis in self.keys}
        for key, values in varied.items():
            # The ends of a range come first, so that a refusal is quick.
            for value in (values[-1], *values[:-1]):
                self.machine.check_limits(key, value, place)
        shapes = {key: values for key, values in varied.items() if key.endswith(GEOMETRY)}
        for combination in itertools.product(*shapes.values()):
            self.machine.changed(dict(zip(shapes, combination, strict=True)), place)
