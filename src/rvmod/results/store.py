"""A results folder's database: every finished simulation, and the latest study's rows."""

import itertools
import sqlite3
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType

from filelock import FileLock, Timeout

from rvmod.documents import Table
from rvmod.errors import InputError, RunError

DATABASE = "results.sqlite"
FORMAT_VERSION = 1

_SAVE = "INSERT OR REPLACE INTO simulations VALUES (?, ?, ?, ?, ?, ?)"


@dataclass(frozen=True, slots=True)
class Outcome:
    status: str  # ok, failed or skipped
    cycles: int | None = None
    instructions: int | None = None
    unreduced: int | None = None  # added instructions given an operand at or above their modulus
    reason: str = ""
    log: str = ""

    @classmethod
    def failure(cls, error: RunError) -> "Outcome":
        return cls("failed", reason=str(error), log=error.log)


class Store:
    """Open in a `with` block, which keeps a second sweep out of the folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = FileLock(folder / ".lock")

    def exists(self) -> bool:
        return (self.folder / DATABASE).exists()

    def __enter__(self) -> "Store":
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(timeout=0)
        except Timeout as error:
            raise InputError(f"another sweep is writing to {self.folder}.") from error
        except OSError as error:
            raise InputError(f"cannot write results to {self.folder}: {error.strerror}.") from error
        try:
            self._open()
        except BaseException:
            self._lock.release()
            raise
        return self

    def _open(self) -> None:
        path = self.folder / DATABASE
        self._database = sqlite3.connect(path)
        try:
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
        except sqlite3.OperationalError:
            raise  # the disk's fault, and not the file's
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{path} is damaged ({error}). Move it away to start afresh."
            ) from error
        if version > FORMAT_VERSION:
            raise InputError(f"{path} has format {version}, and this rvmod reads {FORMAT_VERSION}.")
        # With the log, a commit survives a killed process and does not wait for the disk.
        self._database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
            "PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS simulations (key TEXT PRIMARY KEY, status TEXT NOT NULL,"
            " cycles INTEGER, instructions INTEGER, unreduced INTEGER, reason TEXT NOT NULL);"
            f"PRAGMA user_version = {FORMAT_VERSION};"
        )

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._database.close()
        self._lock.release()

    def finished(self, keys: Container[str]) -> dict[str, Outcome]:
        """A failure is not among them, so that it is tried again."""
        query = "SELECT key, cycles, instructions, unreduced FROM simulations WHERE status = 'ok'"
        return {
            key: Outcome("ok", *counts)
            for key, *counts in self._database.execute(query)
            if key in keys
        }

    def save(self, key: str, outcome: Outcome) -> None:
        values = (
            key,
            outcome.status,
            outcome.cycles,
            outcome.instructions,
            outcome.unreduced,
            outcome.reason,
        )
        with self._database:
            self._database.execute(_SAVE, values)

    def absorb(self, other: "Store") -> None:
        finished = other._database.execute("SELECT * FROM simulations WHERE status = 'ok'")
        with self._database:
            self._database.executemany(_SAVE, finished)

    def replace_rows(self, rows: Iterable[Table]) -> None:
        rest = iter(rows)
        first = next(rest)
        columns = ", ".join(f'"{name}"' for name in first)
        with self._database:
            self._database.execute("BEGIN")
            self._database.execute("DROP TABLE IF EXISTS results")
            self._database.execute(f"CREATE TABLE results ({columns})")
            self._database.executemany(
                f"INSERT INTO results VALUES ({', '.join('?' * len(first))})",
                (tuple(row.values()) for row in itertools.chain([first], rest)),
            )

    def rows(self) -> Iterator[Table]:
        cursor = self._database.execute("SELECT * FROM results ORDER BY rowid")
        columns = [name for name, *_ in cursor.description]
        return (dict(zip(columns, row, strict=True)) for row in cursor)

    def tally(self) -> tuple[Counter[str], str]:
        """How many rows have each status, and the reason of the first that failed."""
        query = "SELECT status, count(*), reason, min(rowid) FROM results GROUP BY status"
        groups = self._database.execute(query).fetchall()
        reasons = {status: reason for status, _, reason, _ in groups}
        return Counter({status: count for status, count, *_ in groups}), reasons.get("failed", "")
