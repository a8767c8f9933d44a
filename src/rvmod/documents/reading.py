"""Reads text and TOML files as people save them."""

import re
from collections.abc import Container
from pathlib import Path

import chardet
import tomli

from rvmod.documents.keys import DEEPEST, Document, fold_keys
from rvmod.errors import InputError

FORMAT_VERSION = 1
LARGEST_DOCUMENT = 8 << 20
LARGEST_TEXT = 512 << 20

# Unicode, and what Windows saves by default. A longer list makes a short file easier to mistake.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp1250", "cp932", "gb18030"),
)


def read_text(path: Path, most_bytes: int = LARGEST_TEXT) -> str:
    try:
        with path.open("rb") as stream:
            # A pipe or a device has no size to go by.
            content = stream.read(min(path.stat().st_size or most_bytes, most_bytes) + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error
    if len(content) > most_bytes:
        raise InputError(f"{path} is larger than the limit of {most_bytes >> 20:,} MiB.")
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    try:
        return content.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not text in a known encoding; save it as UTF-8.") from error


def parse_document(text: str, place: str, named: Container[str] = ()) -> Document:
    """The text's tables with folded keys, once its format version has been checked."""
    try:
        document: Document = fold_keys(tomli.loads(re.sub(r"\r\n?", "\n", text)), place, named)
    except RecursionError as error:
        raise InputError(
            f"{place} nests more than {DEEPEST} levels deep, which is the limit."
        ) from error
    except ValueError as error:
        raise InputError(f"{place} is not valid TOML: {error}.") from error
    version = document.pop("format_version", FORMAT_VERSION)
    if str(version).strip() != str(FORMAT_VERSION):
        raise InputError(
            f"{place} has format_version {version}, and this rvmod reads {FORMAT_VERSION}."
        )
    return document


def read_document(path: Path, named: Container[str] = ()) -> Document:
    return parse_document(read_text(path, LARGEST_DOCUMENT), path.name, named)
