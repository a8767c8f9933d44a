"""Which rows are set against which."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Comparison:
    """Rows that do the same job in different ways, and which way the others are set against."""

    name: str
    subject: Mapping[str, object]  # the values that select the rows
    rivals: tuple[str, ...]  # the axes that tell the contenders apart
    baseline: Mapping[str, object]  # the baseline's values of those
    ignores: tuple[str, ...] = ()  # axes that the baseline's runs showed to be of no effect on it
