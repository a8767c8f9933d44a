"""What `rvmod bench` times: products, squares and signatures, beside other libraries."""

import contextlib
import dataclasses
import itertools
import os
import platform
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rvmod.documents import Document
from rvmod.native import peers
from rvmod.native.choosing import fastest_form
from rvmod.native.library import (
    PMNS_BACKENDS,
    VECTOR_BACKENDS,
    Modulus,
    Size,
    Team,
    UnavailableError,
    integers_array,
    integers_of,
    library,
)
from rvmod.native.peers import Chain
from rvmod.native.rsa import Signer
from rvmod.native.timing import ROUNDS, Contender, race, ratio_range, undisturbed
from rvmod.params import pmns_search
from rvmod.params.primes import random_prime, seeded_prime
from rvmod.toolchain.compilers import HOST_C
from rvmod.toolchain.cores import available_cores

RSA_BITS, RSA_PRIMES, RSA_THREADS, PUBLIC_EXPONENT = 4096, (2, 4, 8), (1, 2, 4, 8), 65537
RSA_BATCH, PASSES = 8, 5

_SHARED_FROM_BITS, _SIGNING_ROUNDS = 2048, 20
_PEERS = ("gmp", "openssl", "openssl_x2", "s2n")
# The sizes at which each form is worth the wait for its lattice.
_PMNS_FORMS = dict.fromkeys(pmns_search.FORMS, range(128, 4097)) | {"two-words": range(256, 8193)}
_PMNS_BACKENDS = {"phi-52": PMNS_BACKENDS, "toeplitz-52": VECTOR_BACKENDS}
_RNS_FORMS = {
    "avx512": "52-bit",
    "avx2": "46- to 48-bit",
    "scalar": "63-bit",
    "scalar-52": "52-bit",
    "scalar-paper": "63-bit, paper's",
    "scalar-52-paper": "52-bit, paper's",
}

Times = Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Entrant:
    system: str
    backend: str
    form: str
    size: int
    threads: int = 1
    batch: int = 1


def _cpu(key: str) -> str:
    cpu = Path("/proc/cpuinfo")
    found = re.search(rf"^{key}\s*: (.*)", cpu.read_text() if cpu.exists() else "", re.MULTILINE)
    return found[1] if found else "?"


def can_run_s2n_bignum() -> bool:
    return {"adx", "bmi2", "avx2"} <= set(_cpu("flags").split())


def describe_machine(s2n: Path | None = None) -> str:
    flags = _cpu("flags").split()
    units = ", ".join(
        name if flag in flags else f"no {name}"
        for flag, name in (("adx", "ADX"), ("avx512ifma", "IFMA"))
    )
    return (
        f"Native, on {_cpu('model name')} ({platform.machine()}, family {_cpu('cpu family')}, "
        f"model {_cpu('model')}, {available_cores()} CPUs, {units}), with {HOST_C.version}, "
        f"{peers.versions()}, {'and' if s2n else 'but no'} s2n-bignum."
    )


def _row(
    operation: str, bits: int, entrant: Entrant, ours: Sequence[float], theirs: Times
) -> Document:
    ns = 1e9 * undisturbed(ours)
    their_ns = {name: 1e9 * undisturbed(times) for name, times in theirs.items()}
    fastest = min(their_ns, key=their_ns.__getitem__)
    row: Document = {"operation": operation, "system": entrant.system, "backend": entrant.backend}
    row |= {"bits": bits}
    for column, name in (("gmp", "gmp"), ("peer", fastest)):
        low, high = ratio_range(theirs[name], ours)
        row[f"{column}_ratio"] = their_ns[name] / ns
        row |= {f"{column}_ratio_low": low, f"{column}_ratio_high": high}
    row |= {"peer": fastest, **dataclasses.asdict(entrant), "ns": ns}
    for name in _PEERS:
        row[f"{name}_ns"] = their_ns.get(name)
        row[f"{name}_ratio"] = their_ns[name] / ns if name in their_ns else None
    return row | {"load": round(os.getloadavg()[0], 1)}


def least_disturbed(passes: Sequence[Sequence[Document]]) -> list[Document]:
    """For each race, the rows of the pass in which GMP was quickest. Our times play no part.

    A core's other hardware thread can stay busy for longer than a race lasts.
    """

    def case(row: Document) -> tuple[object, ...]:
        return row["operation"], row["bits"], row["threads"]

    kept: list[Document] = []
    for wanted in dict.fromkeys(map(case, passes[0])):
        races = ([row for row in rows if case(row) == wanted] for rows in passes)
        kept += min(races, key=lambda rows: sum(row["gmp_ns"] for row in rows))
    return kept


def _moduli(
    p: int, additions: int, progress: pmns_search.Progress
) -> Iterator[tuple[Entrant, Modulus]]:
    """The library here is never the emulated one, so every back end is the real thing."""
    for backend, form in _RNS_FORMS.items():
        with contextlib.suppress(UnavailableError):
            modulus = library().rns(p, additions, backend)
            yield Entrant("rns", backend.partition("-")[0], form, modulus.size), modulus
    for form in (form for form, sizes in _PMNS_FORMS.items() if p.bit_length() in sizes):
        parameters = pmns_search.generate_public(p, form, additions, progress)
        for backend in _PMNS_BACKENDS.get(form, ("scalar",)):
            with contextlib.suppress(UnavailableError):
                modulus = library().pmns(parameters, backend)
                yield Entrant("pmns", backend, form, modulus.size), modulus


def _instructions(contender: Contender) -> int | None:
    count = peers.count_instructions(lambda: contender.run(10_000))
    return None if count is None else count // 10_000


def _chain_rows(
    chain: Chain, ours: Mapping[Entrant, Contender], s2n: Path | None, rounds: int
) -> Iterator[Document]:
    theirs = chain.by_peers(s2n)
    times = race(dict[object, Contender]([*theirs.items(), *ours.items()]), rounds)
    slowest_first = sorted(theirs, key=lambda key: -undisturbed(times[key]))
    best = {key[0]: key for key in slowest_first}
    operation, bits = "sqr" if chain.y is None else "mul", chain.p.bit_length()
    for entrant, contender in ours.items():
        row = _row(operation, bits, entrant, times[entrant], {n: times[best[n]] for n in best})
        yield row | {
            "instructions": _instructions(contender) if entrant.threads == 1 else None,
            "gmp_instructions": _instructions(theirs[best["gmp"]]),
        }


def time_products(
    bits: int, additions: int, progress: pmns_search.Progress, s2n: Path | None = None
) -> list[Document]:
    p, generator = seeded_prime(bits), random.Random(bits)
    products = Chain(p, generator.randrange(2, p - 1), generator.randrange(2, p))
    moduli, rows = dict(_moduli(p, additions, progress)), list[Document]()
    for chain in (products, dataclasses.replace(products, y=None)):
        ours = {entrant: chain.by_rvmod(modulus) for entrant, modulus in moduli.items()}
        rows += _chain_rows(chain, ours, s2n, ROUNDS)
    # A waiting team would take time from the others, so each has a race of its own.
    for entrant in (each for each in moduli if each.form in ("matrix", "two-words")):
        for threads in (
            range(2, min(available_cores(), 8) + 1, 2) if bits >= _SHARED_FROM_BITS else ()
        ):
            with Team(moduli[entrant], threads) as team:
                together = dataclasses.replace(entrant, threads=threads)
                ours = {together: products.by_rvmod(moduli[entrant], team)}
                rows += _chain_rows(products, ours, s2n, ROUNDS // 4)
    rows.sort(key=lambda row: (row["operation"], -row["peer_ratio"]))
    return [row | {"additions": additions} for row in rows]


def seeded_key_primes(count: int, bits: int = RSA_BITS) -> list[int]:
    """For measurement only: anyone can make them again."""
    generator = random.Random(count)
    candidates = iter(lambda: random_prime(bits // count, generator), None)
    return list(itertools.islice((p for p in candidates if p % PUBLIC_EXPONENT != 1), count))


def _signing(signer: Signer, threads: int, batch: int = 0) -> Contender:
    """With a batch, that many messages a call. The arrays are made once, outside the timing."""
    messages = [signer.n // (3 + at) for at in range(batch or 1)]
    given, signatures = (integers_array(messages, signer.words) for _ in range(2))
    sign = library().c.rvmod_rsa_sign_batch if batch else library().c.rvmod_rsa_sign
    arguments = (signatures, given, *([Size(batch)] if batch else []), signer.handle, threads)

    def run(count: int) -> None:
        for _ in range(count):
            library().check(sign(*arguments))

    def is_right(_: int) -> bool:
        found = integers_of(signatures, signer.words)
        return [pow(each, PUBLIC_EXPONENT, signer.n) for each in found] == messages

    return Contender(run, is_right, is_threaded=threads > 1)


def _own_signers(
    primes: Sequence[int], progress: pmns_search.Progress
) -> Iterator[tuple[Entrant, Signer]]:
    bits, backends = primes[0].bit_length(), library().vector_backends or ["scalar"]
    for backend in backends:
        form = fastest_form(library(), bits, backend)
        systems = [pmns_search.generate_public(p, form, 0, progress) for p in primes]
        pmns = Signer([library().pmns(each, backend) for each in systems], PUBLIC_EXPONENT)
        yield Entrant("pmns", backend, form, pmns.moduli[0].size), pmns
        rns = Signer([library().rns(p, backend=backend) for p in primes], PUBLIC_EXPONENT)
        yield Entrant("rns", backend, _RNS_FORMS[backend], rns.moduli[0].size), rns
        for batch in (1, RSA_BATCH):
            if rns.moduli[0].takes_lanes(batch * len(primes)):
                yield Entrant("montgomery", backend, "lanes", rns.moduli[0].lanes, 1, batch), rns


def time_signatures(
    count: int,
    progress: pmns_search.Progress,
    s2n: Path | None = None,
    rounds: int = _SIGNING_ROUNDS,
) -> list[Document]:
    primes = seeded_key_primes(count)
    signers, plain = dict(_own_signers(primes, progress)), [library().rns(p) for p in primes]
    theirs = {
        name: peers.signer_on_peer(name, plain, PUBLIC_EXPONENT, s2n)
        for name in peers.signing_peers(primes, s2n)
    }
    rows = []
    for threads in (each for each in RSA_THREADS if each <= min(count, available_cores())):
        contenders: dict[object, Contender] = {
            name: _signing(signer, threads) for name, signer in theirs.items()
        }
        for entrant, signer in signers.items():
            batch = entrant.batch if entrant.system == "montgomery" else 0
            contenders[entrant] = _signing(signer, threads, batch)
        times = race(contenders, rounds)
        rows += [
            _row(
                f"rsa-{count}x{RSA_BITS // count}",
                RSA_BITS,
                dataclasses.replace(entrant, threads=threads),
                [each / entrant.batch for each in times[entrant]],
                {name: times[name] for name in theirs},
            )
            for entrant in signers
        ]
    return sorted(rows, key=lambda row: (row["threads"], row["batch"], -row["peer_ratio"]))
