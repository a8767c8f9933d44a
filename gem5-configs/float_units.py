"""The floating-point units of each core."""

from typing import Any

from m5 import objects

# The machine's units that this file builds, with the operation class that shows each one's delay.
CLASS_OF_UNIT: dict[str, str] = {}


def for_minor(units: dict[str, Any]) -> list[Any]:
    return [objects.MinorDefaultFloatSimdFU()]


def for_o3(units: dict[str, Any], period_ps: int) -> list[Any]:
    return [objects.FP_ALU(), objects.FP_MultDiv()]
