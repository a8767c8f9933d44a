"""Times the native kernels beside GMP and OpenSSL, in turns, so that all meet the same machine."""

import contextlib
import dataclasses
import functools
import itertools
import os
import platform
import random
import re
import statistics
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rvmod.documents import Table
from rvmod.errors import RunError
from rvmod.native import peers
from rvmod.native.library import Modulus, Team, UnavailableError, library
from rvmod.native.peers import Chain, Contender
from rvmod.native.rsa import Signer
from rvmod.params import pmns_search
from rvmod.params.primes import random_prime, seeded_prime
from rvmod.toolchain.compilers import HOST_C

RSA_BITS, RSA_PRIMES, RSA_THREADS, PUBLIC_EXPONENT = 4096, (2, 4, 8), (1, 2, 4, 8), 65537

_ROUNDS, _SECONDS_A_TURN = 41, 0.002
_SHARED_FROM_BITS = 2048
# The sizes at which each form is worth the wait for its lattice.
_PMNS_FORMS = {
    "matrix": range(128, 4097),
    "toeplitz": range(128, 4097),
    "phi-52": range(128, 3300),
    "two-words": range(256, 8193),
}
_RNS_FORMS = {
    "avx512": "52-bit",
    "avx2": "27- to 29-bit",
    "scalar": "63-bit",
    "scalar-52": "52-bit",
    "scalar-paper": "63-bit, paper's",
    "scalar-52-paper": "52-bit, paper's",
}

Name = TypeVar("Name")


@dataclass(frozen=True)
class Entrant:
    system: str
    backend: str
    form: str
    size: int
    threads: int = 1


def describe_machine() -> str:
    cpu = Path("/proc/cpuinfo")
    text = cpu.read_text() if cpu.exists() else ""
    fields = (
        re.search(rf"^{key}\s*: (.*)", text, re.MULTILINE)
        for key in ("model name", "cpu family", "model")
    )
    name, family, model = (found[1] if found else "?" for found in fields)
    return (
        f"Native, on {name} ({platform.machine()}, family {family}, model {model}, "
        f"{len(os.sched_getaffinity(0))} CPUs), with {HOST_C.version}, {peers.versions()}."
    )


def race(contenders: Mapping[Name, Contender], rounds: int = _ROUNDS) -> dict[Name, list[float]]:
    """Seconds an operation, in each round. Raises RunError if a result is wrong."""

    def timed(contender: Contender, count: int) -> float:
        started = time.perf_counter()
        contender.run(count)
        return (time.perf_counter() - started) / count

    counts, done = dict.fromkeys(contenders, 1), dict.fromkeys(contenders, 0)
    for name, contender in contenders.items():
        while timed(contender, counts[name]) * counts[name] < _SECONDS_A_TURN:
            done[name] += counts[name]
            counts[name] *= 2
        done[name] += counts[name]
    times: dict[Name, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            warming = counts[name] // 8
            contender.run(warming)
            times[name].append(timed(contender, counts[name]))
            done[name] += warming + counts[name]
    for name, contender in contenders.items():
        if not contender.is_right(done[name]):
            raise RunError(f"{name} computed a wrong result, so no timing is reported.")
    return times


def _row(
    operation: str,
    bits: int,
    entrant: Entrant,
    ours: list[float],
    gmp: list[float],
    openssl: list[float],
) -> Table:
    low, ratio, high = statistics.quantiles(map(float.__truediv__, gmp, ours), n=4)
    return {
        "operation": operation,
        "system": entrant.system,
        "backend": entrant.backend,
        "bits": bits,
        "gmp_ratio": ratio,
        "gmp_ratio_low": low,
        "gmp_ratio_high": high,
        "openssl_ratio": statistics.median(map(float.__truediv__, openssl, ours)),
        "form": entrant.form,
        "size": entrant.size,
        "threads": entrant.threads,
        **{
            f"{name}ns": 1e9 * statistics.median(each)
            for name, each in (("", ours), ("gmp_", gmp), ("openssl_", openssl))
        },
    }


def _moduli(
    p: int, additions: int, progress: pmns_search.Progress
) -> Iterator[tuple[Entrant, Modulus]]:
    """The library here is never the emulated one, so every back end is the real thing."""
    makers: list[tuple[str, str, Callable[[], Modulus]]] = [
        ("rns", form, functools.partial(library().rns, p, additions, backend))
        for backend, form in _RNS_FORMS.items()
    ]
    for form in (form for form, sizes in _PMNS_FORMS.items() if p.bit_length() in sizes):
        parameters = pmns_search.generate_public(p, form, additions, progress)
        backends = ("avx512", "scalar") if form == "phi-52" else ("scalar",)
        makers += [
            ("pmns", form, functools.partial(library().pmns, parameters, each)) for each in backends
        ]
    for system, form, make in makers:
        with contextlib.suppress(UnavailableError):
            modulus = make()
            yield Entrant(system, modulus.backend.partition("-")[0], form, modulus.size), modulus


def _instructions(contender: Contender) -> int | None:
    count = peers.count_instructions(lambda: contender.run(10_000))
    return None if count is None else count // 10_000


def time_products(bits: int, additions: int, progress: pmns_search.Progress) -> list[Table]:
    p, generator = seeded_prime(bits), random.Random(bits)
    chain = Chain(p, generator.randrange(1, p), generator.randrange(2, p))
    moduli = dict(_moduli(p, additions, progress))

    def rows_of(ours: Mapping[Entrant, Contender]) -> Iterator[Table]:
        gmp = chain.by_gmp()
        contenders: dict[object, Contender] = {
            **dict(gmp.items()),
            "openssl": chain.by_openssl(),
            **dict(ours.items()),
        }
        times = race(contenders)
        fastest = min(gmp, key=lambda name: statistics.median(times[name]))
        for entrant, contender in ours.items():
            yield _row("mul", bits, entrant, times[entrant], times[fastest], times["openssl"]) | {
                "additions": additions,
                "instructions": _instructions(contender) if entrant.threads == 1 else None,
                "gmp_instructions": _instructions(gmp[fastest]),
            }

    rows = list(rows_of({entrant: chain.by_rvmod(modulus) for entrant, modulus in moduli.items()}))
    shared = [
        each
        for each in moduli
        if each.form in ("matrix", "two-words") and bits >= _SHARED_FROM_BITS
    ]
    # A waiting team would take time from the others, so each has a race of its own.
    for entrant in shared:
        for threads in range(2, min(len(os.sched_getaffinity(0)), 8) + 1, 2):
            with Team(moduli[entrant], threads) as team:
                together = dataclasses.replace(entrant, threads=threads)
                rows += rows_of({together: chain.by_rvmod(moduli[entrant], team)})
    return sorted(rows, key=lambda row: (row["system"] != "rns", row["backend"], -row["gmp_ratio"]))


def seeded_key_primes(count: int, bits: int = RSA_BITS) -> list[int]:
    """For measurement only: anyone can make them again."""
    generator = random.Random(count)
    candidates = iter(lambda: random_prime(bits // count, generator), None)
    return list(itertools.islice((p for p in candidates if p % PUBLIC_EXPONENT != 1), count))


def _signing(signer: Signer, threads: int) -> Contender:
    message = signer.n // 3
    signatures: set[int] = set()

    def run(count: int) -> None:
        signatures.update(signer.power(message, threads) for _ in range(count))

    return Contender(
        run, lambda _: {pow(each, PUBLIC_EXPONENT, signer.n) for each in signatures} == {message}
    )


def time_signatures(count: int, progress: pmns_search.Progress) -> list[Table]:
    primes = seeded_key_primes(count)
    rns = [library().rns(p) for p in primes]
    form = "phi-52" if rns[0].backend == "avx512" else pmns_search.default_form(RSA_BITS // count)
    pmns = [library().pmns(pmns_search.generate_public(p, form, 0, progress)) for p in primes]
    ours = {("rns", _RNS_FORMS[rns[0].backend]): rns, ("pmns", form): pmns}
    if rns[0].backend == "avx512":
        ours["rns", _RNS_FORMS["avx2"]] = [library().rns(p, backend="avx2") for p in primes]
    signers: dict[object, Signer] = {
        name: Signer(moduli, PUBLIC_EXPONENT) for name, moduli in ours.items()
    }
    signers |= {
        name: peers.signer_on_peer(name, rns, PUBLIC_EXPONENT) for name in ("gmp", "openssl")
    }
    teams = [
        threads for threads in RSA_THREADS if threads <= min(count, len(os.sched_getaffinity(0)))
    ]
    times = race(
        {(name, n): _signing(signer, n) for name, signer in signers.items() for n in teams}
    )
    return [
        _row(
            f"rsa-{count}x{RSA_BITS // count}",
            RSA_BITS,
            Entrant(name[0], moduli[0].backend, name[1], moduli[0].size, threads),
            *(times[each, threads] for each in (name, "gmp", "openssl")),
        )
        for name, moduli in ours.items()
        for threads in teams
    ]
