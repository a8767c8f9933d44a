"""The machine description that both timing engines read."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from rvmod import paths
from rvmod.documents import Strict, Table, read_document, unknown, validate, whole_number
from rvmod.errors import InputError

CORES = ("minor", "o3")
DEFAULT_FILE = paths.GEM5_CONFIGS / "machines" / "default.toml"
LONGEST_DELAY = 256
NOT_PIPELINED = "delay"
# The values that must also fit one another.
GEOMETRY = ("line_bytes", "size_kib", "ways", "interleave_bytes")

_LIMITS_ONLY = "limits only"


def _power_of_two(value: int) -> int:
    if value & (value - 1):
        raise ValueError(f"{value} is not a power of two")
    return value


def _interval(value: object) -> int | str:
    if str(value).strip().lower() == NOT_PIPELINED:
        return NOT_PIPELINED
    if not 1 <= whole_number(value) <= LONGEST_DELAY:
        raise ValueError(f'it must be from 1 to {LONGEST_DELAY}, or "delay", not {value}')
    return whole_number(value)


def _for_each_core(value: object) -> object:
    return value if isinstance(value, dict) else dict.fromkeys(CORES, value)


Count = Annotated[int, BeforeValidator(whole_number), Field(ge=1)]
Delay = Annotated[Count, Field(le=LONGEST_DELAY)]
Entries = Annotated[Count, Field(le=1024)]
PowerOfTwo = Annotated[Count, Field(le=1 << 20), AfterValidator(_power_of_two)]


class Cache(Strict):
    size_kib: Count = Field(le=1 << 18)
    ways: Count = Field(le=64)
    tag_latency: Delay
    data_latency: Delay
    response_latency: Delay
    mshrs: Count = Field(le=64)
    targets_per_mshr: Count = Field(le=64)


class Memory(Strict):
    size_gib: PowerOfTwo = Field(le=64)
    channels: PowerOfTwo = Field(le=8)
    interleave_bytes: PowerOfTwo = Field(ge=64, le=8192)


class Delays(Strict):
    minor: Delay
    o3: Delay


class Unit(Strict):
    count: Count = Field(default=1, le=8)
    delay: Annotated[Delays, BeforeValidator(_for_each_core)]
    interval: Annotated[int | str, BeforeValidator(_interval)] = 1


class Predictor(Strict):
    local_histories: PowerOfTwo
    local_counters: PowerOfTwo
    global_counters: PowerOfTwo
    choice_counters: PowerOfTwo
    target_entries: PowerOfTwo
    return_entries: Entries


class Minor(Strict):
    width: Count = Field(le=8)
    accesses_in_flight: Count = Field(le=64)
    store_buffer_entries: Entries


class O3(Strict):
    width: Count = Field(le=12)
    reorder_entries: Entries
    issue_entries: Entries
    load_entries: Entries
    store_entries: Entries
    integer_registers: Count = Field(ge=48, le=2048)
    memory_ports: Count = Field(le=8)


class Machine(Strict):
    clock_mhz: Count = Field(ge=10, le=10_000)
    line_bytes: PowerOfTwo = Field(ge=16, le=128)
    l1i: Cache
    l1d: Cache
    l2: Cache
    memory: Memory
    units: dict[str, Unit]
    predictor: Predictor
    minor: Minor
    o3: O3

    @model_validator(mode="after")
    def _check_geometry(self, info: ValidationInfo) -> "Machine":
        if info.context == _LIMITS_ONLY:
            return self
        for name in ("l1i", "l1d", "l2"):
            cache: Cache = getattr(self, name)
            sets, rest = divmod(cache.size_kib * 1024, cache.ways * self.line_bytes)
            if rest or sets & (sets - 1):
                raise ValueError(
                    f"{name}: {cache.size_kib} KiB in {cache.ways} ways does not make a "
                    "power-of-two number of sets"
                )
        if self.memory.interleave_bytes < self.line_bytes:
            raise ValueError("memory.interleave_bytes must not be less than line_bytes")
        return self

    def _table(self, changes: Mapping[str, object]) -> Table:
        table = self.model_dump()
        for key, value in changes.items():
            *parents, leaf = key.split(".")
            section = table
            for parent in parents:
                section = section[parent]
            section[leaf] = value
        return table

    def changed(self, values: Mapping[str, object], place: str) -> "Machine":
        """A copy with other values at dotted keys, such as `units.mul.delay`."""
        return validate(Machine, self._table(values), place)

    def check_limits(self, key: str, value: object, place: str) -> None:
        """Of one value by itself, which other changes may yet make fit."""
        validate(Machine, self._table({key: value}), place, _LIMITS_ONLY)

    def resolved(self, core: str, checked_changes: Mapping[str, object] | None = None) -> Table:
        """Plain numbers for one core, which is the form that engines take."""
        table = self._table(checked_changes or {})
        for unit in table["units"].values():
            if isinstance(unit["delay"], dict):
                unit["delay"] = unit["delay"][core]
            if unit["interval"] == NOT_PIPELINED:
                unit["interval"] = unit["delay"]
        return table


def _merged(base: Table, changes: Table) -> Table:
    result = copy.deepcopy(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = _merged(result[key], value) if both_tables else value
    return result


def load_machine(
    path: Path | None = None, added_units: Mapping[str, Table] | None = None
) -> Machine:
    """The default machine with the units of added instructions, then the file's changes."""
    table = _merged(read_document(DEFAULT_FILE), {"units": dict(added_units or {})})
    if path is None:
        return validate(Machine, table, DEFAULT_FILE.name)
    changes = read_document(path)
    units = changes.get("units")
    for name in units if isinstance(units, dict) else ():
        if name not in table["units"]:
            raise InputError(f"{path.name}: {unknown('unit', name, table['units'])}")
    return validate(Machine, _merged(table, changes), path.name)
