"""Shows on standard error that work is going on: live on a terminal, as plain lines in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

_SECONDS_BETWEEN_LINES, _SECONDS_BETWEEN_LATTICE_LINES = 10, 3


@contextmanager
def status(message: str) -> Iterator[None]:
    console = Console(stderr=True)
    if not console.is_terminal:
        console.print(message)
    with console.status(message):
        yield


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    console = Console(stderr=True)
    columns = (label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left")
    started = last_line = time.monotonic()
    with Progress(
        *columns, console=console, speed_estimate_period=3600, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(label, total=None)

        def update(done: int, total: int) -> None:
            nonlocal last_line
            bar.update(task, completed=done, total=total)
            now = time.monotonic()
            if not console.is_terminal and done and now - last_line >= _SECONDS_BETWEEN_LINES:
                last_line = now
                left = timedelta(seconds=round((now - started) * (total - done) / done))
                console.print(f"{label} {done}/{total}, {left} left", highlight=False)

        yield update


def lattice_progress() -> Callable[[str, float], None]:
    """Silent until a search has gone on for a few seconds."""
    console, last_line = Console(stderr=True), time.monotonic()

    def update(shape: str, done: float) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LATTICE_LINES:
            last_line = time.monotonic()
            console.print(f"Reducing the lattice for {shape}: {done:.0%}", highlight=False)

    return update
