"""Single words and numbers as people type them, and sentences about the wrong ones."""

import difflib
from collections.abc import Iterable

from rvmod.errors import InputError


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
    if str(word) in known:
        return str(word)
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
