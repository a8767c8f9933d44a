"""RSA keys from PEM files, and signatures through <rvmod/rsa.h>."""

import base64
import binascii
import ctypes
import hashlib
import math
import re
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pyasn1.codec.der import decoder
from pyasn1.error import PyAsn1Error
from pyasn1_modules import rfc5208, rfc8017

from rvmod.documents import read_text
from rvmod.errors import InputError
from rvmod.native.library import Library, Modulus, Size, integer_array, zeros
from rvmod.params.c_source import from_words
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
    form = "phi-52" if backend == "avx512" else None
    return [library.pmns(generate(p, form), backend, is_secret=True) for p in key.primes]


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
        self._words: int = c.rvmod_rsa_words(self.handle)

    def power(self, message: int, threads: int = 1) -> int:
        """The raw private operation."""
        if not 0 <= message < self.n:
            raise InputError("the message is not below the public modulus.")
        signature, words = zeros(self._words), integer_array(message, self._words)
        self._library.check(self._library.c.rvmod_rsa_sign(signature, words, self.handle, threads))
        return from_words(signature[:])

    def sign(self, content: bytes, threads: int = 1) -> bytes:
        """PKCS #1 v1.5 with SHA-256."""
        length, tail = -(-self.n.bit_length() // 8), _SHA256_INFO + hashlib.sha256(content).digest()
        if length < len(tail) + 11:
            raise InputError("the key is too short for a SHA-256 signature.")
        padded = b"\0\1".ljust(length - len(tail) - 1, b"\xff") + b"\0" + tail
        return self.power(int.from_bytes(padded, "big"), threads).to_bytes(length, "big")
