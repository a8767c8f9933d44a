"""Writes parameters as C definitions."""

import dataclasses
from collections.abc import Sequence
from typing import Any


def array(declaration: str, words: Sequence[int]) -> str:
    """Arrays start on a cache line, so that cycles do not depend on their neighbours."""
    body = ",".join(f"{word:#x}" for word in words) or "0"
    return f"_Alignas(64) {declaration}[] = {{{body}}};\n"


def structure(c_type: str, name: str, value: Any) -> str:
    """A dataclass as the C structure with the same fields, after the arrays that it points to."""
    arrays: list[str] = []

    def initialiser(item: Any, path: str) -> str:
        if isinstance(item, int):
            return f"{item}U"
        if isinstance(item, Sequence):
            arrays.append(array(f"static const uint64_t {path}", item))
            return path
        fields = (
            f".{field.name} = {initialiser(getattr(item, field.name), f'{path}_{field.name}')}"
            for field in dataclasses.fields(item)
        )
        return f"{{{', '.join(fields)}}}"

    body = initialiser(value, name)
    return f"{''.join(arrays)}static const {c_type} {name} = {body};\n"
