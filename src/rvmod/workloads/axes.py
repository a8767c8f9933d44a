"""The kinds of value that axes take, as people type them."""

import re
import shlex
from collections.abc import Callable, Iterable, Sequence

from rvmod.documents import choose, whole_number
from rvmod.workloads.protocol import Axis, Value

LONGEST_RANGE = 10_000

_RANGE = re.compile(r"\s*(\d{1,20})\s*\.\.\s*(\d{1,20})\s*(?::\s*(\d{1,20})\s*)?")


def numbers(item: object) -> range:
    """A whole number, or a range such as "8..64:8"."""
    span = _RANGE.fullmatch(item) if isinstance(item, str) else None
    if span is None:
        return range(whole_number(item), whole_number(item) + 1)
    first, last, step = int(span[1]), int(span[2]), int(span[3] or 1)
    if step == 0 or last < first or (last - first) // step >= LONGEST_RANGE:
        raise ValueError(
            f'the range "{item}" must rise, and hold at most {LONGEST_RANGE:,} values.'
        )
    return range(first, last + 1, step)


def numbers_within(name: str, limits: range) -> Callable[[object], Sequence[Value]]:
    def read(item: object) -> range:
        try:
            values = numbers(item)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from error
        for value in (values[0], values[-1]):
            if value not in limits:
                raise ValueError(f"{name} must be from {limits[0]} to {limits[-1]}, not {value}.")
        return values

    return read


def one_of(name: str, choices: Iterable[str]) -> Callable[[object], Sequence[Value]]:
    return lambda item: [choose(name, item, choices)]


def flags(item: object) -> str:
    """As they were typed, once it is known that a shell could split them."""
    if not isinstance(item, str):
        raise ValueError(f'"{item}" is not text, such as "-O2 -funroll-loops"')
    if "\0" in item:
        raise ValueError("a flag cannot hold a null character")
    shlex.split(item)
    return item.strip()


def _cflags(item: object) -> list[Value]:
    try:
        return [flags(item)]
    except ValueError as error:
        raise ValueError(f"cflags: {error}.") from error


CFLAGS = Axis(_cflags, "", is_optional=True)
