"""Joins sets of results that were measured in the same way."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from rvmod import paths
from rvmod.documents import Table
from rvmod.errors import InputError
from rvmod.results.files import CONFIRMATION, LOGS, PROVENANCE, STATUSES, write_results
from rvmod.results.reading import Results, read_results
from rvmod.results.store import Store

_MUST_AGREE = (
    "engine",
    "engine_version",
    "machine",
    "compilers",
    "compiler_flags",
    "programs",
    "axis_defaults",
)


def _joined(first: object, second: object, place: str) -> object:
    """What only one of them knows is kept; what both know must be the same."""
    if isinstance(first, dict) and isinstance(second, dict):
        shared = first.keys() & second.keys()
        both = {key: _joined(first[key], second[key], f"{place}.{key}") for key in shared}
        return first | second | both
    if first != second:
        raise ValueError(f"{place} is {second}, not {first}")
    return first


def _joined_provenance(parts: Mapping[str, Results]) -> Table:
    joined: Table = {}
    for name, part in parts.items():
        known = part.provenance
        if not known:
            raise InputError(f"{name} has no {PROVENANCE}, so its rows cannot be vouched for.")
        if not joined:
            joined = dict(known)
            continue
        try:
            joined |= {key: _joined(joined[key], known[key], key) for key in _MUST_AGREE}
        except ValueError as error:
            raise InputError(
                f"{name} was not measured as the folders before it were: its {error}. "
                "`rvmod compare` sets such folders side by side."
            ) from error
        for key in ("grids", "instructions"):
            joined[key] = [*joined[key], *(each for each in known[key] if each not in joined[key])]
        joined["files"] = known["files"] | joined["files"]
    studies = dict.fromkeys(part.provenance["study"] for part in parts.values())
    return joined | {"study": " + ".join(studies)}


def with_axes(rows: pd.DataFrame, defaults: Mapping[str, Table]) -> pd.DataFrame:
    """An axis that a study did not name had its default in every row."""
    missing = [axis for axis in defaults["minor"] if axis not in rows]
    filled = {axis: [defaults[core][axis] for core in rows["core"]] for axis in missing}
    return rows.assign(**filled)


def merge(parts: Mapping[str, Results]) -> Results:
    provenance = _joined_provenance(parts)
    frames = [with_axes(part.rows, provenance["axis_defaults"]) for part in parts.values()]
    rows = pd.concat(frames, ignore_index=True)
    identity = Results(rows, provenance).identity
    measured = rows[rows["status"] == "ok"].drop_duplicates([*identity, "cycles", "instructions"])
    clashes = measured[measured.duplicated(identity)]
    if not clashes.empty:
        named = ", ".join(str(clashes.iloc[0][axis]) for axis in identity)
        raise InputError(f"the folders have two different results for {named}.")
    best_first = rows.iloc[rows["status"].map(STATUSES.index).argsort(kind="stable")]
    return Results(best_first.drop_duplicates(identity).sort_index(ignore_index=True), provenance)


def merge_folders(folders: Sequence[Path], out: Path) -> Results:
    """`out` also gets their finished simulations, so that a sweep into it repeats none."""
    sources = [*folders, *([out] if (out / PROVENANCE).exists() else [])]
    merged = merge({str(folder): read_results(folder) for folder in sources})
    with Store(out) as store:
        for folder in {folder.resolve() for folder in folders} - {out.resolve()}:
            if Store(folder).exists():
                with Store(folder) as other:
                    store.absorb(other)
            if (folder / LOGS).is_dir():
                shutil.copytree(folder / LOGS, out / LOGS, dirs_exist_ok=True)
        (out / CONFIRMATION).unlink(missing_ok=True)
        store.replace_rows(merged.records())
        write_results(out, store.rows(), merged.provenance)
    return merged


def read_recorded(
    studies: Sequence[str] = ("paper", "tuned", "break-even", "applications"),
) -> Results:
    """Shipped gem5 results, as one set."""
    merged = merge({study: read_results(paths.RECORDED / study) for study in studies})
    return Results(merged.rows, merged.provenance | {"recorded": True})
