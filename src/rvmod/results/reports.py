"""The files that a report puts beside results, so that a change of the results can remove them."""

import re
from collections.abc import Iterable
from pathlib import Path

PAGES = ("report.html", "report.md", "report.tex")
TABLES, FIGURES = "tables", "figures"
SUFFIXES = {TABLES: ("md", "csv", "tex"), FIGURES: ("png", "svg", "pdf", "csv")}

_LIST = ".report-{}"  # the names of the last report's tables, or of its figures
_NAME = re.compile(r"[\w-]+")
# Release 0.1.0 kept no list, and used these.
_FIRST_NAMES = (
    *("tuned", "recorded-tuned", "break-even", "recorded-break-even", "applications", "claims"),
    *("table1", "table2", "table3", "delays", "configurations", "confirmation"),
    *("figure3", "figure4", "figure5", "figure6"),
)


def remove_parts(folder: Path, kind: str) -> bool:
    """Removes a report's tables or its figures, but no file of the user's. Tells if it had any."""
    listed = folder / _LIST.format(kind)
    names = (
        _NAME.findall(listed.read_text("utf-8", "replace")) if listed.is_file() else _FIRST_NAMES
    )
    files = [folder / kind / f"{name}.{suffix}" for name in names for suffix in SUFFIXES[kind]]
    found = [file for file in files if file.is_file()]
    for file in found:
        file.unlink()
    if listed.is_file():
        listed.unlink()
    return bool(found)


def begin_parts(folder: Path, kind: str, names: Iterable[str]) -> Path:
    """The folder for these tables or figures, without those of an earlier report."""
    remove_parts(folder, kind)
    (folder / kind).mkdir(parents=True, exist_ok=True)
    (folder / _LIST.format(kind)).write_text("\n".join(names), encoding="utf-8")
    return folder / kind


def remove_report(folder: Path) -> bool:
    """Tells whether there was one."""
    pages = [folder / page for page in PAGES if (folder / page).is_file()]
    for page in pages:
        page.unlink()
    had_parts = [remove_parts(folder, kind) for kind in SUFFIXES]
    return bool(pages) or any(had_parts)
