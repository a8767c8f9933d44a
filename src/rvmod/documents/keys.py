"""The keys of nested documents."""

from collections.abc import Container, Iterator
from typing import Any

from rvmod.errors import InputError

DEEPEST = 32

Document = dict[str, Any]


def fold_keys(value: Any, place: str, named: Container[str] = ()) -> Any:
    """Keys in lower case, joined by `_`. Those directly under a key in `named` are the user's own
    names, and stay as they were typed."""

    def folded(part: Any, depth: int, keeps_keys: bool) -> Any:
        if depth > DEEPEST:
            raise InputError(f"{place} nests more than {DEEPEST} levels deep, which is the limit.")
        if isinstance(part, list):
            return [folded(item, depth + 1, keeps_keys) for item in part]
        if not isinstance(part, dict):
            return part
        result: Document = {}
        for key, item in part.items():
            name = str(key).strip()
            if not keeps_keys:
                name = name.lower().replace("-", "_").replace(" ", "_")
            if name in result:
                raise InputError(f'{place} sets "{name}" twice, in different spellings.')
            result[name] = folded(item, depth + 1, not keeps_keys and name in named)
        return result

    return folded(value, 0, False)


def flattened(document: Document, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in document.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def axis_named(key: str) -> str:
    """A machine's `l1d.size_kib` is the axis l1d_size_kib, and `units.mul.delay` is mul_delay."""
    return key.removeprefix("units.").replace(".", "_")
