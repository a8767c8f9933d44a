"""Chains of products, and RSA signatures, by GMP, by OpenSSL and by rvmod, ready to be timed."""

import ctypes
import functools
import os
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rvmod.native.building import NATIVE, SOURCES, shared_object
from rvmod.native.library import Modulus, Size, integer_array
from rvmod.native.rsa import Signer
from rvmod.params.c_source import from_words

_GMP_REDUCTIONS = {1: "redc_1", 2: "redc_2", 0: "redc_n"}
_SHORTEST_FOR_REDC_N = 9


@dataclass(frozen=True)
class Contender:
    run: Callable[[int], object]  # that many more operations
    is_right: Callable[[int], bool]  # given how many have run in all


@functools.cache
def _peers() -> ctypes.CDLL:
    code = shared_object([NATIVE / "peers" / "peers.c", *SOURCES, "-lgmp", "-lcrypto"])
    code.peer_gmp_version.restype = code.peer_openssl_version.restype = ctypes.c_char_p
    code.peer_openssl_new.restype = ctypes.c_void_p
    return code


def versions() -> str:
    return f"GMP {_peers().peer_gmp_version().decode()}, {_peers().peer_openssl_version().decode()}"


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


class _OpenSsl:
    def __init__(self, p: int, y: int, words: int) -> None:
        made = _peers().peer_openssl_new(integer_array(p), integer_array(y, words), Size(words))
        self.handle = ctypes.c_void_p(made)
        weakref.finalize(self, _peers().peer_openssl_free, self.handle)


@dataclass(frozen=True)
class Chain:
    """z = z y modulo p, again and again, from z = x."""

    p: int
    x: int
    y: int

    @property
    def _words(self) -> int:
        return -(-self.p.bit_length() // 64)

    def _checker(self, read: Callable[[], int]) -> Callable[[int], bool]:
        return lambda count: (read() - self.x * pow(self.y, count, self.p)) % self.p == 0

    def _by_gmp(self, method: int) -> Contender:
        words, radix = self._words, 1 << 64 * self._words
        z, y = integer_array(self.x, words), integer_array(self.y * radix % self.p, words)
        inverse = integer_array(pow(-self.p if method else self.p, -1, radix << 64), words + 1)
        fixed = (z, y, integer_array(self.p), inverse, Size(words), Size(method))
        chain = _peers().peer_gmp_chain
        return Contender(
            lambda count: chain(*fixed, Size(count)), self._checker(lambda: from_words(z[:]))
        )

    def by_gmp(self) -> dict[str, Contender]:
        """With each of its reductions, so that the fastest can be the baseline."""
        return {
            name: self._by_gmp(method)
            for method, name in _GMP_REDUCTIONS.items()
            if method or self._words >= _SHORTEST_FOR_REDC_N
        }

    def by_openssl(self) -> Contender:
        words, chain = self._words, _peers().peer_openssl_chain
        z, state = (
            integer_array(self.x, words),
            _OpenSsl(self.p, (self.y << 64 * words) % self.p, words),
        )
        return Contender(
            lambda count: chain(z, state.handle, Size(words), Size(count)),
            self._checker(lambda: from_words(z[:])),
        )

    def by_rvmod(self, modulus: Modulus, team: ctypes.c_void_p | None = None) -> Contender:
        z, y, chain = modulus.value(self.x), modulus.value(self.y), _peers().peer_own_chain
        return Contender(
            lambda count: chain(z, y, modulus.handle, modulus.scratch, team, Size(count)),
            self._checker(lambda: modulus.integer(z)),
        )


def signer_on_peer(name: str, moduli: Sequence[Modulus], public_exponent: int) -> Signer:
    """rvmod's threads, recombination and check, around GMP's or OpenSSL's constant-time power."""
    signer = Signer(moduli, public_exponent)
    if name == "gmp":
        _peers().peer_use_gmp(signer.handle)
        return signer
    states = [
        _OpenSsl(each.p, pow(public_exponent, -1, each.p - 1), -(-each.p.bit_length() // 64))
        for each in moduli
    ]
    handles = (ctypes.c_void_p * len(states))(*(state.handle for state in states))
    _peers().peer_use_openssl(signer.handle, handles)
    weakref.finalize(signer, states.clear)  # which keeps them until then
    return signer
