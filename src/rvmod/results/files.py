"""Writes `results.csv` and `provenance.json`, which together are all that a report needs."""

import contextlib
import csv
import filecmp
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TextIO

from rvmod.documents import Document
from rvmod.results.cells import as_text_cell
from rvmod.results.reports import remove_report

RESULTS = "results.csv"
PROVENANCE = "provenance.json"
CONFIRMATION = "confirmation.json"
SENSITIVITY = "sensitivity.csv"
LOGS = "logs"
FORMAT_VERSION = 1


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


def _write_rows(path: Path, columns: Sequence[str], rows: Iterable[Document]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([as_text_cell(row[column]) for column in columns] for row in rows)


def _is_unchanged(new: Path, old: Path) -> bool:
    if not (new.exists() and old.exists()):
        return new.exists() == old.exists()
    return filecmp.cmp(new, old, shallow=False)


def write_results(
    folder: Path,
    tables: Mapping[str, tuple[Sequence[str], Iterable[Document]]],
    provenance: Document,
) -> None:
    """`tables` gives RESULTS, and perhaps SENSITIVITY, their columns and rows. Nothing that spoke
    of other rows is left beside them."""
    staged = {name: folder / f".{name}.partial" for name in (PROVENANCE, SENSITIVITY, RESULTS)}
    try:
        staged[SENSITIVITY].unlink(missing_ok=True)
        for name, (columns, rows) in tables.items():
            _write_rows(staged[name], columns, rows)
        stamped = {"format_version": FORMAT_VERSION} | provenance
        staged[PROVENANCE].write_text(json.dumps(stamped, indent=1, default=_as_json) + "\n")
        if all(_is_unchanged(new, folder / name) for name, new in staged.items()):
            return
        remove_report(folder)
        # The rows go first and come back last, so they are never read with another's provenance.
        for name in (RESULTS, SENSITIVITY, CONFIRMATION):
            (folder / name).unlink(missing_ok=True)
        for name, new in staged.items():
            if new.exists():
                new.replace(folder / name)
    finally:
        for new in staged.values():
            new.unlink(missing_ok=True)
