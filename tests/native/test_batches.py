import collections
import random

import pytest
from flint import fmpz
from programs import pmns, rns
from support import known_answers

from rvmod.native.library import PMNS_BACKENDS, VECTOR_BACKENDS
from rvmod.params.pmns_search import generate_public
from rvmod.params.primes import seeded_prime

LONG = 2**256 - 1  # the shortest exponent that takes a lane
# For each width of AVX2's digits, the most words that use it: their sums have the least room.
FULLEST = {49: 3, 48: 7, 47: 15, 46: 30, 45: 59, 44: 116, 43: 128}


def check(modulus, bases, exponents):
    wanted = [pow(fmpz(a), e, modulus.p) for a, e in zip(bases, exponents, strict=True)]
    assert modulus.powers(bases, exponents) == wanted


@pytest.mark.parametrize("backend", PMNS_BACKENDS)
@pytest.mark.parametrize("system", ["rns", "pmns"])
def test_batch_of_any_size_gives_each_value_its_own_power(system, backend):
    p, generator = seeded_prime(401), random.Random(1)
    modulus = rns(p, backend) if system == "rns" else pmns(generate_public(p, "phi-52", 5), backend)
    assert modulus.lanes == {"avx512": 8, "avx2": 4, "scalar": 1}[backend]
    for count in range(19):
        bases = [0, 1, p - 1, *(generator.randrange(p) for _ in range(count))][-count:][:count]
        exponents = [generator.getrandbits(generator.choice((0, 1, 300, 800))) for _ in bases]
        check(modulus, bases, exponents)


@pytest.mark.parametrize("backend", VECTOR_BACKENDS)
@pytest.mark.parametrize(("width", "words"), [*FULLEST.items(), (49, 1), (52, 13), (52, 128)])
def test_lanes_are_exact_with_every_digit_at_its_bound(backend, width, words):
    bits, count = 64 * words, max(4, -(-(64 * words + 2) // width))
    below_half = sum((1 << width - 1) - 1 << width * i for i in range(count)) % (1 << bits - 1)
    above_half = sum(1 << width - 1 << width * i for i in range(count)) % (1 << bits - 1)
    for p in (2**bits - 1, 1 << bits - 1 | below_half, 1 << bits - 1 | above_half | 1):
        # These are the numbers that Montgomery's form turns into those digits.
        inverse = pow(2, -width * count, p)
        bases = [each * inverse % p for each in (below_half, above_half, p - 1, p // 2)] * 2
        modulus = rns(p, backend)
        assert modulus.takes_lanes(len(bases))
        check(modulus, bases, [LONG] * 4 + [2] * 4)


@pytest.mark.parametrize("backend", VECTOR_BACKENDS)
def test_lanes_give_the_known_powers(backend):
    by_modulus = collections.defaultdict(list)
    for case in known_answers("mod_exp"):
        if case["M"] > 2 and case["M"] % 2:
            by_modulus[case["M"]].append(case)
    for m, cases in by_modulus.items():
        filler = [{"A": 1, "E": LONG, "ModExp": 1}] * 8
        for at in range(0, len(cases), 3):
            batch = [*cases[at : at + 3], *filler][:8]
            found = rns(m, backend).powers(*([case[key] for case in batch] for key in "AE"))
            assert found == [case["ModExp"] for case in batch]
    assert sum(map(len, by_modulus.values())) > 100
