"""Runs child processes so that none outlives rvmod, or takes more than it is allowed."""

import contextlib
import os
import resource
import selectors
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from rvmod.errors import RunError

Command = Sequence[str | Path]
Echo = tuple[BinaryIO, BinaryIO]  # where standard output and error are copied as they come

# What a user's program may take, on any engine and on the host.
MOST_OUTPUT = 64 << 20  # standard output and error together
MOST_MEMORY = 1 << 30

# With this prefix the kernel kills a child even when rvmod itself is killed outright.
_TETHER = ["setpriv", "--pdeathsig", "KILL"] if shutil.which("setpriv") else []
_running: set[subprocess.Popen[bytes]] = set()
_lock = threading.Lock()


class TimeLimitError(RunError):
    """The child was still running when its time was up."""


class OutputLimitError(RunError):
    """The child wrote more than it may."""


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def log(self) -> str:
        return self.stderr.decode(errors="replace")


def _kill(child: subprocess.Popen[bytes]) -> None:
    """With its own children, such as a compiler's passes."""
    if child.returncode is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)


def _memory_cap(most: int | None) -> list[str]:
    if most is None:
        return []
    own, _ = resource.getrlimit(resource.RLIMIT_AS)
    return ["prlimit", f"--as={most if own == resource.RLIM_INFINITY else min(most, own)}"]


def _collect(
    child: subprocess.Popen[bytes],
    name: str,
    timeout: float | None,
    most: int | None,
    echo: Echo | None,
) -> Finished:
    deadline = None if timeout is None else time.monotonic() + timeout
    written = (bytearray(), bytearray())

    def time_left() -> float | None:
        if deadline is not None and time.monotonic() >= deadline:
            raise stopped(TimeLimitError, f"{name} did not finish in {timeout:g} s")
        return None if deadline is None else deadline - time.monotonic()

    def stopped(kind: type[RunError], message: str) -> RunError:
        return kind(message, written[1].decode(errors="replace"), bytes(written[0]))

    with selectors.DefaultSelector() as selector:
        for number, pipe in enumerate((child.stdout, child.stderr)):
            assert pipe is not None
            selector.register(pipe, selectors.EVENT_READ, number)
        while selector.get_map():
            for key, _ in selector.select(time_left()):
                chunk = os.read(key.fd, 1 << 16)
                if not chunk:
                    selector.unregister(key.fileobj)
                if most is not None and sum(map(len, (*written, chunk))) > most:
                    raise stopped(
                        OutputLimitError,
                        f"the program's output passed the limit of {most / (1 << 20):g} MiB",
                    )
                written[key.data].extend(chunk)
                if echo is not None:
                    echo[key.data].write(chunk)
                    echo[key.data].flush()
    while child.returncode is None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(time_left())
    return Finished(child.returncode, *map(bytes, written))


def run(
    command: Command,
    cwd: Path | None = None,
    timeout: float | None = None,
    *,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    most_output: int | None = None,
    most_memory: int | None = None,
    echo: Echo | None = None,
) -> Finished:
    """`env` is added to rvmod's own environment. Past `most_memory` bytes of address space the
    child's allocations fail; past `most_output` bytes or `timeout` seconds it is killed."""
    with tempfile.TemporaryFile() if stdin else Path(os.devnull).open("r+b") as source:
        source.write(stdin)
        source.seek(0)
        with _lock:
            # A session of its own, or Ctrl-C would reach the child and look like its failure.
            child = subprocess.Popen(
                [*_TETHER, *_memory_cap(most_memory), *command],
                cwd=cwd,
                env=None if env is None else {**os.environ, **env},
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
            _running.add(child)
    with child:
        try:
            return _collect(child, Path(command[0]).name, timeout, most_output, echo)
        finally:
            _kill(child)
            child.wait()
            with _lock:
                _running.discard(child)


def kill_all() -> None:
    with _lock:
        for child in _running:
            _kill(child)
