"""Writes `results.csv` and `provenance.json`, which together are all that a report needs."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path

from rvmod.documents import Table

RESULTS = "results.csv"
PROVENANCE = "provenance.json"
CONFIRMATION = "confirmation.json"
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


def as_text_cell(value: object) -> object:
    """Keeps a spreadsheet from running a user's text as a formula."""
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def write_whole(path: Path, text: str) -> None:
    """A reader sees the old file or the new one, never a part."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


def write_results(folder: Path, rows: Sequence[Table], provenance: Table) -> None:
    columns = [column for column in dict.fromkeys([*FIXED_COLUMNS, *rows[0]]) if column in rows[0]]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([as_text_cell(row[column]) for column in columns] for row in rows)
    stamped = {"format_version": FORMAT_VERSION} | provenance
    write_whole(folder / PROVENANCE, json.dumps(stamped, indent=1) + "\n")
    write_whole(folder / RESULTS, text.getvalue())
