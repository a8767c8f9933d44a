"""The axis `hardware`."""

from collections.abc import Iterable

from rvmod.documents import Document

HARDWARE = ("assumed",)


def machine_changes(name: str) -> dict[str, int]:
    return {}


def domains(name: str) -> tuple[str, ...]:
    return ()


def added_area(name: str, machine: Document, units: Iterable[str]) -> float | None:
    return None
