"""Systems of a chosen shape, which the generator might never pick."""

import functools
import itertools
import random

from rvmod.params.pmns import Pmns, Shape, column_norm, is_odd
from rvmod.params.pmns_search import (
    _coefficients,
    _is_residue,
    _reduced_lattice,
    _root_of_binomial,
    _roots,
)
from rvmod.params.primes import is_prime, seeded_prime


@functools.cache
def system_at_its_limit(n, lam, is_toeplitz, is_spiked=False):
    """Its rho is all but the most that the proof allows.

    Modulo a short prime, zeros are easy to make, so there is no lattice to reduce. A spiked zero
    has most of its size in one coefficient, which is the worst for splitting.
    """
    shape, generator = Shape(n, 0, lam, 52), random.Random(n)
    p = next(p for p in itertools.count(1001, 2) if is_prime(p) and _is_residue(lam % p, n, p))
    gamma = _root_of_binomial(n, lam % p, p)

    def drawn():
        row = [generator.uniform(0.5, 1) * generator.choice((1, -1)) for _ in range(n)]
        row[1] *= 100 * n if is_spiked else 1
        return row

    def as_zero(row, scale):
        row = [int(value * scale) for value in row]
        row[0] -= sum(value * pow(gamma, i, p) for i, value in enumerate(row)) % p
        return tuple(row)

    while True:
        rows = [drawn() for _ in range(1 if is_toeplitz else n)]
        norm = column_norm(shape.rotations(tuple(rows[0])) if is_toeplitz else rows)
        scale = (2**51 / shape.weight - 2**32 - 2 * n * p) / norm
        zeros = tuple(as_zero(row, scale) for row in rows)
        basis = shape.rotations(zeros[0]) if is_toeplitz else zeros
        if is_odd(basis):
            return Pmns(p, gamma, shape, 0, basis)


def trinomial_system(shape, additions=5):
    """For the longest seeded prime that the shape holds."""
    for p in map(seeded_prime, range(shape.n * (shape.phi_bits - 8), 128, -1)):
        for gamma in _roots(_coefficients(shape), p):
            basis = _reduced_lattice(p, gamma, shape.n, lambda _: None)
            if not shape.missing_bits(column_norm(basis), additions):
                return Pmns(p, gamma, shape, additions, basis)
    raise AssertionError(f"no prime suits {shape}")
