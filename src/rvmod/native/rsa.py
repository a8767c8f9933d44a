"""RSA keys from PEM files, and signatures through <rvmod/rsa.h>."""

import base64
import binascii
import ctypes
import hashlib
import math
import re
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pyasn1.codec.der import decoder
from pyasn1.error import PyAsn1Error
from pyasn1_modules import rfc5208, rfc8017

from rvmod.documents import read_text
from rvmod.errors import InputError
from rvmod.native.choosing import fastest_form, fastest_system
from rvmod.native.library import Library, Modulus, Size, Words, integers_array, integers_of
from rvmod.params.pmns_search import generate

_PEM = re.compile(r"-----BEGIN ((?:[A-Z]+ )?PRIVATE KEY)-----(.*?)-----END", re.DOTALL)
_SHA256_INFO = bytes.fromhex("3031300d060960864801650304020105000420")  # RFC 8017, section 9.2


@dataclass(frozen=True)
class Key:
    public_exponent: int
    primes: tuple[int, ...] = field(repr=False)

    @property
    def n(self) -> int:
        return math.prod(self.primes)


def read_key(path: Path) -> Key:
    """No message quotes the file, since it is secret."""
    found = _PEM.search(read_text(path))
    if found is None:
        raise InputError(f"{path} holds no private key in PEM form.")
    if "ENCRYPTED" in found[0]:
        raise InputError(
            f"{path} is encrypted. `openssl pkey -in {path.name}` prints it without that."
        )
    try:
        content = base64.b64decode(found[2])
        if found[1] == "PRIVATE KEY":
            content = bytes(decoder.decode(content, rfc5208.PrivateKeyInfo())[0]["privateKey"])
        fields = decoder.decode(content, rfc8017.RSAPrivateKey())[0]
        others = fields["otherPrimeInfos"] if fields["otherPrimeInfos"].isValue else []
        primes = (fields["prime1"], fields["prime2"], *(each["prime"] for each in others))
        key, n = Key(int(fields["publicExponent"]), tuple(map(int, primes))), int(fields["modulus"])
    except (PyAsn1Error, binascii.Error):
        raise InputError(f"{path} is damaged, or is not an RSA key.") from None
    if key.n != n:
        raise InputError(f"{path} is damaged: its primes do not multiply to its modulus.")
    if not 0 < key.public_exponent < 1 << 64:
        raise InputError(f"{path} has a public exponent of more than 64 bits.")
    return key


def prime_moduli(
    library: Library, key: Key, system: str, backend: str | None = None
) -> list[Modulus]:
    """Parameters give their prime away, so they stay in memory."""
    if system == "rns":
        return [library.rns(p, backend=backend) for p in key.primes]
    systems = (generate(p, fastest_form(library, p.bit_length(), backend)) for p in key.primes)
    return [library.pmns(each, backend, is_secret=True) for each in systems]


def fastest_moduli(library: Library, key: Key, count: int, backend: str | None) -> list[Modulus]:
    """For a batch of that many messages. Lanes ask nothing of a modulus, so RNS does for them."""
    moduli = prime_moduli(library, key, "rns", backend)
    is_rns = moduli[0].takes_lanes(count * len(moduli)) or any(
        fastest_system(library, p, backend) == "rns" for p in key.primes
    )
    return moduli if is_rns else prime_moduli(library, key, "pmns", backend)


class Signer:
    def __init__(self, moduli: Sequence[Modulus], public_exponent: int) -> None:
        self.moduli, self.handle, self._library = moduli, ctypes.c_void_p(), moduli[0].library
        self.n = math.prod(each.p for each in moduli)
        handles = (ctypes.c_void_p * len(moduli))(*(each.handle for each in moduli))
        c, exponent = self._library.c, ctypes.c_uint64(public_exponent)
        self._library.check(
            c.rvmod_rsa_new(ctypes.byref(self.handle), handles, Size(len(moduli)), exponent)
        )
        weakref.finalize(self, c.rvmod_rsa_free, self.handle)
        self.words: int = c.rvmod_rsa_words(self.handle)

    def _array(self, messages: Sequence[int]) -> Words:
        if not all(0 <= message < self.n for message in messages):
            raise InputError("the message is not below the public modulus.")
        return integers_array(messages, self.words)

    def power(self, message: int, threads: int = 1) -> int:
        """The raw private operation, in the primes' own number system."""
        number = self._array([message])
        self._library.check(self._library.c.rvmod_rsa_sign(number, number, self.handle, threads))
        return integers_of(number, self.words)[0]

    def powers(self, messages: Sequence[int], threads: int = 1) -> list[int]:
        """The same as a batch, in lanes wherever those are quicker."""
        numbers, sign = self._array(messages), self._library.c.rvmod_rsa_sign_batch
        self._library.check(sign(numbers, numbers, Size(len(messages)), self.handle, threads))
        return integers_of(numbers, self.words)

    @property
    def _length(self) -> int:
        return -(-self.n.bit_length() // 8)

    def _padded(self, content: bytes) -> int:
        tail = _SHA256_INFO + hashlib.sha256(content).digest()
        if self._length < len(tail) + 11:
            raise InputError("the key is too short for a SHA-256 signature.")
        padding = b"\0\1".ljust(self._length - len(tail) - 1, b"\xff") + b"\0"
        return int.from_bytes(padding + tail, "big")

    def sign(self, content: bytes, threads: int = 1) -> bytes:
        """PKCS #1 v1.5 with SHA-256."""
        return self.power(self._padded(content), threads).to_bytes(self._length, "big")

    def sign_batch(self, contents: Iterable[bytes], threads: int = 1) -> list[bytes]:
        signatures = self.powers([self._padded(each) for each in contents], threads)
        return [each.to_bytes(self._length, "big") for each in signatures]
