"""Runs simulations on a Dask cluster. A worker needs rvmod, and none of the coordinator's files."""

import functools
import logging
import pickle
import queue
import shutil
import sys
import threading
import time
from collections.abc import Generator, Mapping
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rvmod.engines.base import Engine, Job
from rvmod.engines.opening import open_engine
from rvmod.errors import InputError, RunError
from rvmod.experiments.plan import WAY_OF_MEASURING, Program, Simulation
from rvmod.experiments.running import simulate
from rvmod.isa.description import InstructionSet
from rvmod.kernels.measuring import MeasuredProgram
from rvmod.results.store import Outcome
from rvmod.toolchain.cache import cached

_CONNECT_SECONDS = 10
_LOOK_FOR_WORKERS_SECONDS = 2
_TASKS_PER_THREAD = 4

_opening = threading.Lock()


@dataclass(frozen=True)
class _WantedEngine:
    name: str
    described: InstructionSet
    binary: str
    identity: tuple[str, str]


@functools.cache
def _engine_on_worker(wanted: _WantedEngine) -> Engine:
    """The coordinator's path is tried first, and then the worker's own default."""
    named = {wanted.name: shutil.which(wanted.binary)}
    engine = open_engine(wanted.name, wanted.described, named.get("gem5"), named.get("spike"))
    if (engine.identity, WAY_OF_MEASURING) != wanted.identity:
        raise InputError(
            f"a worker's rvmod or {wanted.name} is not the same build as the coordinator's, "
            "so their results cannot be mixed."
        )
    return engine


def _simulate_on_worker(parcel: bytes, job: Job) -> Outcome:
    wanted, program, executable = pickle.loads(parcel)
    with _opening:
        engine = _engine_on_worker(wanted)

    def write(folder: Path) -> None:
        (folder / "program").write_bytes(executable)
        (folder / "program").chmod(0o755)

    path = cached("received-programs", [executable], write) / "program"
    assert isinstance(program, MeasuredProgram)
    return simulate(engine, program, replace(job, program=path))


def connect(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.comm.addressing import resolve_address
    except ImportError as error:
        raise InputError("--scheduler needs Dask: pip install distributed.") from error
    # A lost connection is reported once, by as_finished_on.
    for name in ("distributed", "distributed.client", "tornado"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        resolve_address(address)
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error


class _Dispatcher:
    def __init__(self, client: Any, engine: Engine) -> None:
        self.client = client
        identity = (engine.identity, WAY_OF_MEASURING)
        self.wanted = _WantedEngine(engine.name, engine.described, str(engine.binary), identity)
        self.parcels: dict[int, Any] = {}
        self.finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.threads, self.counted_at = -1, -float("inf")

    def room(self) -> int:
        """Workers come and go, so they are counted again now and then."""
        if time.monotonic() - self.counted_at > _LOOK_FOR_WORKERS_SECONDS:
            threads = sum(self.client.nthreads().values())
            if threads == 0 != self.threads:
                print("The scheduler has no workers; waiting for one.", file=sys.stderr)
            self.threads, self.counted_at = threads, time.monotonic()
        return _TASKS_PER_THREAD * self.threads

    def _parcel(self, program: Program) -> Any:
        """A task, not scattered data, so that the scheduler can make it again after a loss."""
        if id(program) not in self.parcels:
            measured = program.measured
            content = pickle.dumps((self.wanted, measured, measured.path.read_bytes()))
            self.parcels[id(program)] = self.client.submit(bytes, content)
        return self.parcels[id(program)]

    def submit(self, simulation: Simulation) -> Any:
        parcel = self._parcel(simulation.program)
        future = self.client.submit(_simulate_on_worker, parcel, simulation.job, pure=False)
        future.add_done_callback(self.finished.put)
        return future


def _outcome(future: Any) -> Outcome:
    from distributed import KilledWorker

    try:
        outcome: Outcome = future.result()
    except KilledWorker as error:
        return Outcome("failed", reason="every worker that took it died", log=str(error))
    except (ImportError, pickle.UnpicklingError, AttributeError) as error:
        raise InputError(f"a worker lacks this version of rvmod: {error}.") from error
    return outcome


def as_finished_on(
    client: Any, engine: Engine, work: Mapping[str, Simulation]
) -> Generator[tuple[str, Outcome], None, None]:
    dispatcher, waiting = _Dispatcher(client, engine), list(work)
    running: dict[Any, str] = {}
    try:
        while waiting or running:
            room = dispatcher.room()
            while waiting and len(running) < room:
                key = waiting.pop()
                running[dispatcher.submit(work[key])] = key
            try:
                future = dispatcher.finished.get(timeout=_LOOK_FOR_WORKERS_SECONDS)
            except queue.Empty:
                continue
            yield running.pop(future), _outcome(future)
    except Exception as error:
        if isinstance(error, CancelledError | ConnectionError) or client.status != "running":
            raise RunError(
                "the scheduler went away. Finished simulations are kept; run it again to resume."
            ) from error
        raise
