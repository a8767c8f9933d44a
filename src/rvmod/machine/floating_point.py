"""The machine's floating-point units."""

from rvmod.machine.declaring import BuiltInUnit

FLOAT_UNITS: dict[str, BuiltInUnit] = {}
