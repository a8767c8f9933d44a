"""The C library of <rvmod/native.h>, with Python's integers going in and out."""

import contextlib
import ctypes
import functools
import weakref
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

from rvmod.errors import InputError, RunError
from rvmod.native.building import SOURCES, shared_object
from rvmod.params import pmns_source
from rvmod.params.c_source import from_words, to_words
from rvmod.params.pmns import Pmns

RNS_BACKENDS = ("avx512", "avx2", "scalar", "scalar-52", "scalar-paper", "scalar-52-paper")
VECTOR_BACKENDS = RNS_BACKENDS[:2]
PMNS_BACKENDS = (*VECTOR_BACKENDS, "scalar")

Words = ctypes.Array[ctypes.c_uint64]
Size = ctypes.c_size_t

_UNAVAILABLE, _CHECK_FAILED, _NO_RANDOMNESS = 5, 10, 11  # of rvmod_status
_LINE = 64


class UnavailableError(InputError):
    """This CPU cannot run the back end."""


def zeros(count: int) -> Words:
    """On a cache line, as the kernels like them."""
    room = ctypes.create_string_buffer(8 * count + _LINE)
    return (ctypes.c_uint64 * count).from_buffer(room, -ctypes.addressof(room) % _LINE)


def as_array(words: Sequence[int]) -> Words:
    array = zeros(len(words))
    array[:] = [*words]
    return array


def integer_array(value: int, count: int = 0) -> Words:
    return as_array(to_words(value, count or -(-value.bit_length() // 64)))


def integers_array(values: Sequence[int], count: int) -> Words:
    """One after another, each of `count` words."""
    return as_array([word for value in values for word in to_words(value, count)])


def integers_of(array: Words, count: int) -> list[int]:
    return [from_words(array[at : at + count]) for at in range(0, len(array), count)]


class Library:
    def __init__(self, flags: Sequence[str] = ()) -> None:
        self.flags = tuple(flags)
        self.c = shared_object([*flags, *SOURCES, "-lgmp"])
        self.c.rvmod_status_text.restype = self.c.rvmod_backend_name.restype = ctypes.c_char_p
        sizes = ("size", "integer_words", "value_words", "scratch_words", "rsa_words")
        for name in (*sizes, "batch_lanes", "batch_fewest", "batch_scratch_words"):
            getattr(self.c, f"rvmod_{name}").restype = Size

    def check(self, status: int) -> None:
        if status != 0:
            kinds = {
                _UNAVAILABLE: UnavailableError,
                _CHECK_FAILED: RunError,
                _NO_RANDOMNESS: RunError,
            }
            raise kinds.get(status, InputError)(f"{self.c.rvmod_status_text(status).decode()}.")

    @functools.cached_property
    def vector_backends(self) -> list[str]:
        """Those that this CPU has, fastest first."""
        found = []
        for backend in VECTOR_BACKENDS:
            with contextlib.suppress(UnavailableError):
                self.rns(3, backend=backend)
                found.append(backend)
        return found

    def rns(self, p: int, additions: int = 0, backend: str | None = None) -> "Modulus":
        handle, words = ctypes.c_void_p(), integer_array(max(p, 0))
        name = backend.encode() if backend else None
        self.check(
            self.c.rvmod_rns_new(ctypes.byref(handle), words, Size(len(words)), additions, name)
        )
        return Modulus(self, handle, p)

    def pmns(self, system: Pmns, backend: str | None = None, is_secret: bool = False) -> "Modulus":
        source = pmns_source.kernel_source(system.shape, "kernel")
        # A vector back end takes only the shape from this code, so it need not be optimised.
        is_scalar = backend == "scalar" or not (
            system.shape.has_vector_code and self.vector_backends
        )
        code = shared_object(self.flags if is_scalar else ["-O0"], source, is_secret)
        arrays = [as_array(words) for words in astuple(pmns_source.arrays(system))]
        kernel = ctypes.addressof(ctypes.c_char.in_dll(code, "kernel"))
        parameters = as_array([kernel, len(arrays[0]), *map(ctypes.addressof, arrays)])
        handle, name = ctypes.c_void_p(), backend.encode() if backend else None
        self.check(self.c.rvmod_pmns_new(ctypes.byref(handle), parameters, name))
        return Modulus(self, handle, system.p, kept=(parameters, arrays))


@functools.cache
def library() -> Library:
    return Library()


class Modulus:
    """It has one scratch, so it is for one thread."""

    def __init__(self, owner: Library, handle: ctypes.c_void_p, p: int, kept: Any = None) -> None:
        self.library, self.handle, self.p, self._kept = owner, handle, p, kept
        self._c = c = owner.c
        weakref.finalize(self, c.rvmod_free, handle)
        self.system = "rns" if kept is None else "pmns"
        self.backend: str = c.rvmod_backend_name(handle).decode()
        self.size: int = c.rvmod_size(handle)
        self.lanes: int = c.rvmod_batch_lanes(handle)
        self.scratch = zeros(c.rvmod_scratch_words(handle))

    def takes_lanes(self, count: int) -> bool:
        """Whether a batch of that many long powers would."""
        return bool(count >= self._c.rvmod_batch_fewest(self.handle))

    def call(self, operation: str, *operands: object) -> Words:
        """rvmod_add, rvmod_sub, rvmod_reduce, rvmod_mul and the like, into a new value."""
        z = zeros(self._c.rvmod_value_words(self.handle))
        scratch = () if operation in ("add", "sub") else (self.scratch,)
        getattr(self._c, f"rvmod_{operation}")(z, *operands, self.handle, *scratch)
        return z

    def value(self, integer: int) -> Words:
        words = integer_array(integer % self.p if integer < 0 else integer)
        return self.call("import", words, Size(len(words)))

    def integer(self, value: Words) -> int:
        words = zeros(self._c.rvmod_integer_words(self.handle))
        self._c.rvmod_export(words, value, self.handle, self.scratch)
        return from_words(words[:])

    def multiply(self, a: int, b: int) -> int:
        return self.integer(self.call("mul", self.value(a), self.value(b)))

    def power(self, base: int, exponent: int) -> int:
        bits = Size(exponent.bit_length())
        return self.integer(self.call("pow", self.value(base), integer_array(exponent), bits))

    def powers(self, bases: Sequence[int], exponents: Sequence[int]) -> list[int]:
        """Each base to its own exponent, as a batch."""
        pairs = list(zip(bases, exponents, strict=True))
        bits = max((exponent.bit_length() for _, exponent in pairs), default=0)
        values = as_array([word for base, _ in pairs for word in self.value(base)])
        scratch = zeros(self._c.rvmod_batch_scratch_words(self.handle))
        given = (integers_array(exponents, -(-bits // 64)), Size(bits), Size(len(pairs)))
        self._c.rvmod_pow_batch(values, values, *given, self.handle, scratch)
        step = self._c.rvmod_value_words(self.handle)
        return [
            self.integer(as_array(values[at : at + step])) for at in range(0, len(values), step)
        ]


class Team:
    """Threads that share each product, for the length of a `with` block."""

    def __init__(self, modulus: Modulus, threads: int) -> None:
        self._library, self._modulus, self._threads = modulus.library, modulus, threads
        self._handle = ctypes.c_void_p()

    def __enter__(self) -> ctypes.c_void_p:
        made = ctypes.byref(self._handle)
        self._library.check(
            self._library.c.rvmod_team_new(made, self._modulus.handle, self._threads)
        )
        return self._handle

    def __exit__(self, *_: object) -> None:
        self._library.c.rvmod_team_free(self._handle)
