"""Writes `results.csv` and `provenance.json`, which together are all that a report needs."""

import contextlib
import csv
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from rvmod.documents import Table

RESULTS = "results.csv"
PROVENANCE = "provenance.json"
CONFIRMATION = "confirmation.json"
LOGS = "logs"
FORMAT_VERSION = 1

AXES = (
    "isa",
    "core",
    "kernel",
    "word",
    "extension",
    "channels",
    "mul_delay",
    "addmod_delay",
    "mulmod_delay",
)
STATUSES = ("ok", "failed", "skipped")
REQUIRED_COLUMNS = ("engine", *AXES, "cycles", "instructions", "status")
FIXED_COLUMNS = (*REQUIRED_COLUMNS, "reason", "modulus_bits", "warning", "unreduced")

_FORMULA_MARKS = ("=", "+", "-", "@")


def as_text_cell(value: object) -> object:
    """Keeps a spreadsheet from running a user's text as a formula."""
    is_formula = isinstance(value, str) and value.startswith(_FORMULA_MARKS)
    return f"'{value}" if is_formula else value


def from_text_cell(text: str) -> str:
    return text[1:] if text[:1] == "'" and text[1:].startswith(_FORMULA_MARKS) else text


@contextlib.contextmanager
def writing_whole(path: Path) -> Iterator[TextIO]:
    """A reader sees the old file or the new one, never a part."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("w", encoding="utf-8", newline="") as stream:
            yield stream
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, text: str) -> None:
    with writing_whole(path) as stream:
        stream.write(text)


def _as_json(value: object) -> object:
    return list(value) if isinstance(value, range) else str(value)


def write_results(folder: Path, rows: Iterable[Table], provenance: Table) -> None:
    with writing_whole(folder / RESULTS) as stream:
        writer = csv.writer(stream, lineterminator="\n")
        columns: list[str] = []
        for row in rows:
            if not columns:
                columns = [name for name in dict.fromkeys([*FIXED_COLUMNS, *row]) if name in row]
                writer.writerow(columns)
            writer.writerow([as_text_cell(row[column]) for column in columns])
        stream.flush()
        stamped = {"format_version": FORMAT_VERSION} | provenance
        text = json.dumps(stamped, indent=1, default=_as_json) + "\n"
        # Rows must never be read with another sweep's provenance.
        with writing_whole(folder / PROVENANCE) as beside:
            beside.write(text)
            beside.flush()
            (folder / RESULTS).unlink(missing_ok=True)
