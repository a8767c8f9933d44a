"""Writes parameters as C definitions."""

import dataclasses
from collections.abc import Sequence
from typing import Any


def to_words(value: int, count: int) -> list[int]:
    """Least significant first, in two's complement."""
    return [value >> 64 * place & (1 << 64) - 1 for place in range(count)]


def from_words(words: Sequence[int]) -> int:
    return sum(word << 64 * place for place, word in enumerate(words))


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
