"""Runs child processes so that none outlives rvmod."""

import contextlib
import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rvmod.errors import RunError

Command = Sequence[str | Path]

# With this prefix the kernel kills a child even when rvmod itself is killed outright.
_TETHER = ["setpriv", "--pdeathsig", "KILL"] if shutil.which("setpriv") else []
_running: set[subprocess.Popen[bytes]] = set()
_lock = threading.Lock()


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


def run(command: Command, cwd: Path | None = None, timeout: float | None = None) -> Finished:
    with _lock:
        # A session of its own, or Ctrl-C would reach the child and look like its failure.
        child = subprocess.Popen(
            [*_TETHER, *command],
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        _running.add(child)
    try:
        stdout, stderr = child.communicate(timeout=timeout)
    except subprocess.TimeoutExpired as error:
        log = (error.stderr or b"").decode(errors="replace")
        raise RunError(
            f"{Path(command[0]).name} did not finish in {timeout:g} s", log, error.stdout or b""
        ) from error
    finally:
        _kill(child)
        child.wait()
        with _lock:
            _running.discard(child)
    return Finished(child.returncode, stdout, stderr)


def kill_all() -> None:
    with _lock:
        for child in _running:
            _kill(child)
