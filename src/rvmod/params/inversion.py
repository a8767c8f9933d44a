"""What the inversion kernels and the inverter circuit accept, and how they refuse the rest."""

import math

from rvmod.errors import InputError
from rvmod.params.primes import is_prime

METHODS = ("plus-minus", "fermat")
WORD_BITS = range(17, 65)
NO_INVERSE_OF_ZERO = "zero, or a multiple of the modulus, has no inverse."


def require_odd_modulus(p: int, word_bits: int) -> None:
    if p < 3 or p % 2 == 0:
        raise InputError(f"the modulus is {'even' if p > 1 else p}; it must be odd and at least 3.")
    if word_bits not in WORD_BITS:
        raise InputError(f"words have {WORD_BITS[0]} to {WORD_BITS[-1]} bits, not {word_bits}.")


def require_prime_modulus(p: int) -> None:
    if not is_prime(p):
        raise InputError("Fermat's method needs a prime modulus; plus-minus takes any odd one.")


def no_inverse(a: int, p: int) -> InputError:
    if a % p == 0:
        return InputError(NO_INVERSE_OF_ZERO)
    return InputError(f"there is no inverse: both numbers are multiples of {math.gcd(a, p)}.")
