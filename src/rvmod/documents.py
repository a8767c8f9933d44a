"""Reads TOML as people type it, and says where a mistake is."""

import codecs
import difflib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import tomli
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from rvmod.errors import InputError

FORMAT_VERSION = 1

Table = dict[str, Any]


def read_text(path: Path) -> str:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return content.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")


def read_document(path: Path) -> Table:
    """The file's tables with keys in lower case, once its format version has been checked."""
    try:
        document: Table = fold_keys(tomli.loads(re.sub(r"\r\n?", "\n", read_text(path))), path.name)
    except tomli.TOMLDecodeError as error:
        raise InputError(f"{path.name} is not valid TOML: {error}.") from error
    version = document.pop("format_version", FORMAT_VERSION)
    if str(version).strip() != str(FORMAT_VERSION):
        raise InputError(
            f"{path.name} has format_version {version}, and this rvmod reads {FORMAT_VERSION}."
        )
    return document


def fold_keys(value: Any, place: str) -> Any:
    if isinstance(value, list):
        return [fold_keys(item, place) for item in value]
    if not isinstance(value, dict):
        return value
    folded: Table = {}
    for key, item in value.items():
        name = key.strip().lower().replace("-", "_").replace(" ", "_")
        if name in folded:
            raise InputError(f'{place} sets "{name}" twice, in different spellings.')
        folded[name] = fold_keys(item, place)
    return folded


def flattened(table: Table, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def axis_named(key: str) -> str:
    """A machine's `l1d.size_kib` is the axis l1d_size_kib, and `units.mul.delay` is mul_delay."""
    return key.removeprefix("units.").replace(".", "_")


def listing(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def unknown(what: str, word: object, choices: Iterable[str]) -> str:
    """A sentence about a word that is not one of the choices, naming the nearest that is."""
    known = list(choices)
    nearest = difflib.get_close_matches(str(word).lower(), known, n=1, cutoff=0.5)
    hint = f' Did you mean "{nearest[0]}"?' if nearest else ""
    rest = f" The choices are {listing(known)}." if 0 < len(known) <= 16 else ""
    return f'unknown {what} "{word}".{hint}{rest}'


def choose(what: str, word: object, choices: Iterable[str]) -> str:
    """The choice that a word names, whatever its letter case and joining marks."""

    def plain(text: object) -> str:
        return str(text).strip().lower().replace("_", "-").replace(" ", "-")

    known = list(choices)
    for choice in known:
        if plain(choice) == plain(word):
            return choice
    raise ValueError(unknown(what, word, known))


def chosen(what: str, word: object, choices: Iterable[str]) -> str:
    """The same, for an argument, which has no place in a file to report."""
    try:
        return choose(what, word, choices)
    except ValueError as error:
        raise InputError(str(error)) from error


def whole_number(value: object) -> int:
    """An integer, written as one, quoted, or as a float without a fraction."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, int) and not isinstance(value, bool):
        return value
    if isinstance(value, str):
        text = value.strip().lower()
        try:
            return int(text, 0 if text.startswith(("0x", "0b")) else 10)
        except ValueError:
            pass
    raise ValueError(f'"{value}" is not a whole number.')


class Strict(BaseModel):
    """A table whose unknown keys are mistakes."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
        return table


Model = TypeVar("Model", bound=BaseModel)


def validate(model: type[Model], table: Table, place: str, context: object = None) -> Model:
    try:
        return model.model_validate(table, context=context)
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(
            f" {part + 1}" if isinstance(part, int) else f".{part}" for part in first["loc"]
        )
        cause = first["msg"].removeprefix("Value error, ").rstrip(".")
        if first["type"] not in ("value_error", "missing"):
            cause = f"{cause.replace('Input should', 'it must')}, not {first['input']!r}"
        prefix = f"{place}, {where[1:]}" if where else place
        cause = "this key is missing" if first["type"] == "missing" else cause
        raise InputError(f"{prefix}: {cause}{'' if cause.endswith('?') else '.'}") from error
