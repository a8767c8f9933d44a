"""Chains of products, and RSA signatures, by rvmod and by other libraries, ready to be timed."""

import ctypes
import functools
import os
import re
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from flint import fmpz

from rvmod.native import s2n_bignum
from rvmod.native.building import NATIVE, SOURCES, shared_object
from rvmod.native.library import Modulus, Size, Words, integer_array, integers_array
from rvmod.native.rsa import Signer
from rvmod.native.timing import Contender
from rvmod.params.c_source import from_words

_GMP_REDUCTIONS = {1: "redc_1", 2: "redc_2", 0: "redc_n"}
_SHORTEST_FOR_REDC_N = 9
_ADOX = re.compile(rb"\xf3[\x48-\x4f]\x0f\x38\xf6")


@functools.cache
def _peers() -> ctypes.CDLL:
    code = shared_object([NATIVE / "peers" / "peers.c", *SOURCES, "-lgmp", "-lcrypto"])
    for name in ("gmp_version", "gmp_file", "openssl_version"):
        getattr(code, f"peer_{name}").restype = ctypes.c_char_p
    code.peer_openssl_new.restype = ctypes.c_void_p
    return code


def has_adx_code(binary: Path) -> bool:
    """A routine has dozens of the instruction `adox`. Chance could give one."""
    return len(_ADOX.findall(binary.read_bytes())) > 3


def versions() -> str:
    adx = "with" if has_adx_code(Path(os.fsdecode(_peers().peer_gmp_file()))) else "without"
    gmp, openssl = _peers().peer_gmp_version().decode(), _peers().peer_openssl_version().decode()
    return f"GMP {gmp} {adx} ADX code, {' '.join(openssl.split()[:2])}"


def count_instructions(work: Callable[[], object]) -> int | None:
    """In this thread; None where the machine has no such counter."""
    counter = _peers().peer_open_counter()
    if counter < 0:
        return None
    try:
        before = os.read(counter, 8)
        work()
        return int.from_bytes(os.read(counter, 8), "little") - int.from_bytes(before, "little")
    finally:
        os.close(counter)


def _words_of(p: int) -> int:
    return -(-p.bit_length() // 64)


class _OpenSsl:
    def __init__(self, p: int, y: int) -> None:
        words = _words_of(p)
        made = _peers().peer_openssl_new(integer_array(p), integer_array(y, words), Size(words))
        self.handle = ctypes.c_void_p(made)
        weakref.finalize(self, _peers().peer_openssl_free, self.handle)


@dataclass(frozen=True)
class Chain:
    """z = z y modulo a prime p, again and again, from z = x. Without a y, z = z z."""

    p: int
    x: int
    y: int | None

    @property
    def _words(self) -> int:
        return _words_of(self.p)

    def _checker(self, read: Callable[[], int], factor: int = 1) -> Callable[[int], bool]:
        def expected(count: int) -> int:
            if self.y is None:
                return int(pow(fmpz(self.x), pow(2, count, self.p - 1), self.p))
            return self.x * int(pow(fmpz(self.y), count, self.p))

        return lambda count: (read() - expected(count) * factor) % self.p == 0

    def _in_montgomery_form(self, run: Callable[[Words, Words | None, Size], object]) -> Contender:
        radix = 1 << 64 * self._words
        z = integer_array(self.x * radix % self.p, self._words)
        y = None if self.y is None else integer_array(self.y * radix % self.p, self._words)
        return Contender(
            lambda count: run(z, y, Size(count)), self._checker(lambda: from_words(z[:]), radix)
        )

    def _by_gmp(self, method: int) -> Contender:
        words, chain = self._words, _peers().peer_gmp_chain
        inverse = pow(-self.p if method else self.p, -1, 1 << 64 * (words + 1))
        fixed = (
            integer_array(self.p),
            integer_array(inverse, words + 1),
            Size(words),
            Size(method),
        )
        return self._in_montgomery_form(lambda z, y, count: chain(z, y, *fixed, count))

    def by_gmp(self) -> dict[str, Contender]:
        """With each of its reductions, so that the fastest can be the baseline."""
        return {
            name: self._by_gmp(method)
            for method, name in _GMP_REDUCTIONS.items()
            if method or self._words >= _SHORTEST_FOR_REDC_N
        }

    def by_openssl(self) -> Contender:
        state, words, chain = _OpenSsl(self.p, 0), Size(self._words), _peers().peer_openssl_chain
        return self._in_montgomery_form(lambda z, y, count: chain(z, y, state.handle, words, count))

    def by_s2n_bignum(self, root: Path) -> Contender:
        fixed = (integer_array(self.p), Size(self._words))
        chain = s2n_bignum.built(root).peer_s2n_chain
        return self._in_montgomery_form(lambda z, y, count: chain(z, y, *fixed, count))

    def by_peers(self, s2n: Path | None) -> dict[tuple[str, str], Contender]:
        """By a peer's name and its way."""
        found = {("gmp", way): each for way, each in self.by_gmp().items()}
        found["openssl", ""] = self.by_openssl()
        if s2n and self._words in s2n_bignum.WORDS:
            found["s2n", ""] = self.by_s2n_bignum(s2n)
        return found

    def by_rvmod(self, modulus: Modulus, team: ctypes.c_void_p | None = None) -> Contender:
        z, y = modulus.value(self.x), None if self.y is None else modulus.value(self.y)
        chain = _peers().peer_own_chain
        return Contender(
            lambda count: chain(z, y, modulus.handle, modulus.scratch, team, Size(count)),
            self._checker(lambda: modulus.integer(z)),
            is_threaded=team is not None,
        )


def signing_peers(primes: Sequence[int], s2n: Path | None) -> list[str]:
    has_pairs = hasattr(_peers(), "peer_openssl_x2_powers") and len(primes) % 2 == 0
    has_s2n = s2n is not None and set(map(_words_of, primes)) in [{n} for n in s2n_bignum.WORDS]
    return ["gmp", "openssl", *["openssl_x2"] * has_pairs, *["s2n"] * has_s2n]


def signer_on_peer(
    name: str, moduli: Sequence[Modulus], public_exponent: int, s2n: Path | None = None
) -> Signer:
    """rvmod's blinding, threads, recombination and check, around a peer's constant-time power."""
    signer, primes = Signer(moduli, public_exponent), [each.p for each in moduli]
    code, kept = _peers(), []
    state: object = None
    if name == "s2n" and s2n:
        code, words = s2n_bignum.built(s2n), _words_of(primes[0])
        state = integers_array([pow(2, 128 * words, p) for p in primes], words)
    elif name != "gmp":
        kept = [_OpenSsl(p, pow(public_exponent, -1, p - 1)) for p in primes]
        state = (ctypes.c_void_p * len(kept))(*(each.handle for each in kept))
    together = Size(2 if name == "openssl_x2" else 1)
    _peers().peer_use(signer.handle, together, getattr(code, f"peer_{name}_powers"), state)
    weakref.finalize(signer, [state, kept].clear)  # which keeps them until then
    return signer
