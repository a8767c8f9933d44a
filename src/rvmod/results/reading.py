"""Reads a results folder, even after a spreadsheet has saved its `results.csv` again."""

import csv
import io
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from rvmod.documents import Table, read_text, unknown
from rvmod.errors import InputError
from rvmod.results.files import (
    AXES,
    CONFIRMATION,
    FIXED_COLUMNS,
    FORMAT_VERSION,
    PROVENANCE,
    REQUIRED_COLUMNS,
    RESULTS,
    STATUSES,
    from_text_cell,
)

_TEXT_COLUMNS = ("engine", "isa", "core", "kernel", "word", "extension", "status")
_CHOICES = {
    "engine": ("model", "gem5", "spike"),
    "isa": ("riscv", "x86"),
    "core": ("minor", "o3"),
    "status": STATUSES,
}
_COUNTS = ("cycles", "instructions", "modulus_bits", "unreduced")
_PLAIN = re.compile(r"(\d+)(?:[.,]0{1,2})?")
_GROUPED = re.compile(r"(\d{1,3}([,.'’\s])\d{3}(?:\2\d{3})*)(?:[.,]0{1,2})?")


@dataclass(frozen=True)
class Results:
    rows: pd.DataFrame
    provenance: Table  # empty if the folder has only a results.csv
    confirmation: Table = field(default_factory=dict)  # some of the rows, run again on gem5

    @property
    def extra_axes(self) -> list[str]:
        return [column for column in self.rows.columns if column not in FIXED_COLUMNS]

    @property
    def identity(self) -> list[str]:
        """The columns that tell one configuration from another."""
        return [*AXES, *({"modulus_bits"} & set(self.rows.columns)), *self.extra_axes]

    def records(self, which: slice = slice(None)) -> list[Table]:
        """Rows as plain Python values, with None in an empty cell."""
        rows = self.rows.iloc[which].astype(object)
        rows = rows.where(rows.notna(), None)
        columns = list(map(str, rows.columns))
        return [dict(zip(columns, row, strict=True)) for row in rows.to_numpy().tolist()]


def _heading(text: str) -> str:
    return re.sub(r"[\s-]+", "_", text.strip().lower())


def _records(path: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The header, wherever it stands and whatever separates it, and the numbered lines below."""
    text = read_text(path)
    best: list[str] = []
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        try:
            for cells in reader:
                header = [_heading(cell) for cell in cells]
                if set(REQUIRED_COLUMNS) <= set(header):
                    return header, [
                        (reader.line_num, row) for row in reader if "".join(row).strip()
                    ]
                best = max(best, header, key=lambda names: len(set(names) & set(REQUIRED_COLUMNS)))
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}.") from error
    missing = [column for column in REQUIRED_COLUMNS if column not in best]
    raise InputError(f"{path} lacks these columns: {', '.join(missing)}.")


def _cell(column: str, written: str, axes: Sequence[str]) -> str | int | None:
    text = from_text_cell(written.strip())
    if column in ("reason", "warning", "cflags"):
        return text
    if column in _TEXT_COLUMNS:
        if column in _CHOICES and text.lower() not in _CHOICES[column]:
            raise ValueError(unknown(column, text, _CHOICES[column]))
        return text if "." in text else text.lower()  # a file keeps its name
    if found := _PLAIN.fullmatch(text) or _GROUPED.fullmatch(text):
        return int(re.sub(r"\D", "", found[1]))
    if not text and column in _COUNTS:
        return None
    if text.lower() == "delay" or column not in (*axes, *_COUNTS):
        return text.lower()
    raise ValueError(f'{column} is "{text}", not a whole number with all its digits.')


def _json(path: Path) -> Table:
    if not path.exists():
        return {}
    try:
        content: Table = json.loads(read_text(path))
        version = content["format_version"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged; run the sweep again to write it anew.") from error
    if version != FORMAT_VERSION:
        raise InputError(f"{path} has format {version}, and this rvmod reads {FORMAT_VERSION}.")
    return content


def _checked(rows: pd.DataFrame, provenance: Table, place: Path) -> Results:
    results = Results(rows.drop_duplicates(ignore_index=True), provenance)
    engines = sorted({*results.rows["engine"], *([provenance["engine"]] if provenance else [])})
    if len(engines) > 1:
        raise InputError(f"{place} mixes the engines {' and '.join(engines)}; a report is for one.")
    clashes = results.rows[results.rows.duplicated(results.identity)]
    if not clashes.empty:
        named = ", ".join(str(clashes.iloc[0][axis]) for axis in AXES)
        raise InputError(f"{place} has two different results for {named}.")
    return results


def read_results(folder: Path) -> Results:
    path = folder if folder.is_file() else folder / RESULTS
    if not path.exists():
        raise InputError(
            f"{folder} has no {RESULTS}. Make one with `rvmod sweep STUDY --out {folder}`."
        )
    provenance = _json(path.with_name(PROVENANCE))
    header, lines = _records(path)
    axes = [*AXES, *provenance.get("axis_defaults", {}).get("minor", ())]
    # With provenance, a column that the sweep did not write is the user's own, not an axis.
    kept = [name for name in header if name and (not provenance or name in (*FIXED_COLUMNS, *axes))]
    if len(set(kept)) < len(kept):
        raise InputError(f"{path} has two columns of one name.")
    rows = []
    for number, cells in lines:
        if "".join(cells[len(header) :]).strip():
            raise InputError(f"{path}, line {number}: it has more cells than the header.")
        written = dict(zip(header, [*cells, *[""] * len(header)], strict=False))
        try:
            rows.append({name: _cell(name, written[name], axes) for name in kept})
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
        if rows[-1]["status"] == "ok" and not rows[-1]["cycles"] and rows[-1]["engine"] != "spike":
            raise InputError(f"{path}, line {number}: the status is ok, but there are no cycles.")
    if not rows:
        raise InputError(f"{path} has no rows.")
    frame = pd.DataFrame(rows).astype({name: "Int64" for name in _COUNTS if name in kept})
    return replace(
        _checked(frame, provenance, path), confirmation=_json(path.with_name(CONFIRMATION))
    )
