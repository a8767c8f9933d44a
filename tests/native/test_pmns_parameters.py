import json
import random

import pytest
from support import rvmod

from rvmod.errors import InputError
from rvmod.params.pmns import Shape, load_pmns
from rvmod.params.pmns_search import FORMS, _is_irreducible, generate
from rvmod.params.primes import NIST, random_prime


@pytest.mark.parametrize("form", FORMS)
def test_every_prime_gets_a_system_that_represents_its_values(form):
    generator = random.Random(3)
    primes = [
        *NIST.values(),
        2**255 - 19,
        *(random_prime(bits, generator) for bits in range(128, 700, 41)),
    ]
    for p in primes:
        system, value = generate(p, form), generator.randrange(p)
        polynomial = system.represent(value)
        assert sum(c * system.gamma**i for i, c in enumerate(polynomial)) % p == value
        assert max(map(abs, polynomial)) < system.rho


def test_weight_is_that_of_the_papers_polynomials():
    assert [Shape(9, *e, 64).weight for e in ((0, 2), (1, 1), (0, -5))] == [17, 17, 41]


def test_reducible_polynomial_is_not_tried():
    assert (_is_irreducible(Shape(5, -1, 1, 64)), _is_irreducible(Shape(5, 1, 1, 64))) == (
        False,
        True,
    )


def test_saved_file_is_used_and_emits_the_same_c(tmp_path):
    file = tmp_path / "p256.json"
    assert rvmod("params", hex(NIST[256]), "--out", file, "--c", tmp_path / "a.c").returncode == 0
    assert rvmod("params", "--load", file, "--c", tmp_path / "b.c").returncode == 0
    assert (tmp_path / "a.c").read_text() == (tmp_path / "b.c").read_text()
    assert (
        rvmod("calc", "mul", "-2", "3", NIST[256], "--params", file).stdout == f"{NIST[256] - 6}\n"
    )
    assert "another modulus" in rvmod("calc", "mul", 2, 3, NIST[384], "--params", file).stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gamma": "0x5"}, "not a root of E"),
        ({"additions": 200}, "could exceed rho"),
        ({"zeros": ["1 0 0 0 0"] * 5}, "not zero at gamma"),
        ({"zeros": ["0 0 0 0 0"] * 5}, "no inverse modulo phi"),
        ({"zeros": []}, "wrong size"),
        ({"shape": {"n": 5, "alpha": 0, "lam": 2, "phi_bits": 60}}, "no kernel has this shape"),
        ({"format_version": 2}, "has format 2"),
        ({"shape": 3}, "is damaged"),
    ],
)
def test_file_whose_bounds_do_not_hold_is_refused(change, message, tmp_path):
    file = tmp_path / "system.json"
    file.write_text(json.dumps(json.loads(generate(2**255 - 19).as_json()) | change))
    with pytest.raises(InputError, match=message):
        load_pmns(file)


@pytest.mark.parametrize(
    ("p", "message"), [(2**127 - 1, "128 to 8,192 bits"), (2**200 + 1, "not prime")]
)
def test_modulus_outside_the_domain_is_refused(p, message):
    with pytest.raises(InputError, match=message):
        generate(p)
