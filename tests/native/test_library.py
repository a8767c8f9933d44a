import itertools
import os
import random
import subprocess

import pytest
from programs import EMULATED, SANITIZED, program
from support import REPOSITORY, known_answers

from rvmod.errors import InputError
from rvmod.native.library import RNS_BACKENDS, Team, UnavailableError, as_array, library
from rvmod.params import pmns_source
from rvmod.params.pmns_search import FORMS, generate_public
from rvmod.params.primes import NIST, is_prime, seeded_prime

SIZES = (256, 401, 807, 1024, 1214, 1621, 2029, 2048, 2436, 2844, 3251, 4096, 8192)
UNAVAILABLE = 77


def backends_that_ran(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode == UNAVAILABLE:
        pytest.skip(done.stdout.strip())
    assert done.returncode == 0, done.stdout + done.stderr
    return set(done.stdout.split())


def rns(p, backend, additions=0):
    try:
        return library().rns(p, additions, backend)
    except UnavailableError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("backend", RNS_BACKENDS)
@pytest.mark.parametrize(
    ("flags", "sizes"), [((), SIZES), (SANITIZED, (2, 64, 65, 401, 1800, 8192))]
)
def test_rns_agrees_with_gmp(backend, flags, sizes):
    assert backends_that_ran(program("against_gmp.c", flags), backend, *sizes) == {backend}


def test_emulated_avx512_rns_agrees_with_gmp_and_says_that_it_is_emulated():
    checker = program("against_gmp.c", EMULATED)
    assert backends_that_ran(checker, "avx512", 2, *SIZES) == {"avx512-emulated"}


def pmns_checker(p, form, flags):
    source = pmns_source.source(generate_public(p, form, additions=5), "tested")
    return program("against_gmp.c", flags, (source,), ("-DPMNS=tested",))


@pytest.mark.parametrize(
    ("bits", "form"),
    [
        pytest.param(bits, form, marks=[pytest.mark.slow] if bits not in (256, 807) else [])
        for bits, form in itertools.product(SIZES, FORMS)
        if bits < 4096 or form == "two-words" or (bits == 4096 and form != "phi-52")
    ],
)
def test_pmns_agrees_with_gmp(bits, form):
    p = seeded_prime(bits)
    assert backends_that_ran(pmns_checker(p, form, SANITIZED if bits == 256 else ()), "scalar") == {
        "scalar"
    }
    if form == "phi-52":
        assert backends_that_ran(pmns_checker(p, form, EMULATED), "avx512") == {"avx512-emulated"}


def test_avx512_pmns_agrees_with_gmp_on_hardware():
    assert backends_that_ran(pmns_checker(seeded_prime(807), "phi-52", ()), "avx512") == {"avx512"}


def trinomial_system():
    systems = (generate_public(seeded_prime(bits), "matrix", 5) for bits in range(262, 270))
    return next(system for system in systems if system.shape.alpha)


@pytest.mark.parametrize("which", [*FORMS, "trinomial", "deep"])
def test_pmns_stays_below_rho_with_every_coefficient_at_its_bound(which):
    special = {"trinomial": trinomial_system, "deep": lambda: generate_public(seeded_prime(2048))}
    system = special[which]() if which in special else generate_public(NIST[521], which, 5)
    shape, modulus, signs = system.shape, library().pmns(system), random.Random(1)
    top = (system.additions + 1) * (system.rho - 1)
    patterns = [
        [1] * shape.n,
        [-1] * shape.n,
        *([signs.choice((1, -1)) for _ in range(shape.n)] for _ in range(8)),
    ]
    for pair in itertools.product(patterns, repeat=2):
        a, b = (tuple(top * sign for sign in pattern) for pattern in pair)
        x, y = (as_array(pmns_source.encode(shape, each)) for each in (a, b))
        for z, other in ((modulus.call("mul", x, y), b), (modulus.call("sqr", x), a)):
            product = pmns_source.decode(shape, z[:])
            assert max(map(abs, product)) < system.rho
            wanted = system.evaluate(a) * system.evaluate(other)
            assert (system.evaluate(product) << shape.phi_bits) % system.p == wanted % system.p


@pytest.mark.parametrize("backend", [*RNS_BACKENDS, "pmns"])
def test_known_products_and_powers(backend):
    def in_domain(m):
        return (
            m > 2
            and m % 2
            and (backend != "pmns" or (128 <= m.bit_length() <= 1100 and is_prime(m)))
        )

    cases = [
        case
        for name in ("mod_mul", "mod_exp")
        for case in known_answers(name)
        if in_domain(case["M"])
    ]
    for case in cases:
        m, a = case["M"], case["A"]
        modulus = library().pmns(generate_public(m)) if backend == "pmns" else rns(m, backend)
        if "E" in case:
            assert modulus.power(a, case["E"]) == case["ModExp"]
        else:
            assert modulus.multiply(a, case.get("B", a)) == case.get(
                "ModMul", case.get("ModSquare")
            )
    assert len(cases) > (20 if backend == "pmns" else 340)


@pytest.mark.parametrize(("backend", "bits"), [("avx2", 29), ("scalar", 63), ("scalar-52", 52)])
def test_modulus_made_of_the_first_channels_gets_other_ones(backend, bits):
    p = (2**bits - 1) * (2**bits - 3) * (2**bits - 5)
    assert rns(p, backend).multiply(p - 2, p - 3) == 6


@pytest.mark.parametrize("backend", ["avx2", "scalar"])
def test_the_most_additions_at_the_largest_size(backend):
    p = 2**8192 - 1
    modulus = rns(p, backend, additions=255)
    x = modulus.value(p - 1)
    for _ in range(8):
        x = modulus.call("add", x, x)
    assert modulus.integer(modulus.call("sqr", x)) == 256**2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((10,), "is even"),
        ((1,), "at least 3"),
        ((-7,), "at least 3"),
        ((2**8192 + 1,), "at most 8,192 bits"),
        ((7, 256), "at most 255 additions"),
        ((7, 0, "neon"), "no back end of that name"),
    ],
)
def test_modulus_outside_the_domain_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        library().rns(*arguments)


def test_only_a_matrix_pmns_can_be_shared():
    with pytest.raises(InputError, match="can share a product"), Team(library().rns(7), 2):
        pass
    modulus = library().pmns(generate_public(seeded_prime(807), "matrix"))
    x = modulus.value(5)
    with Team(modulus, 2) as team:
        library().c.rvmod_team_mul(x, x, x, team)
    assert modulus.integer(x) == 25


@pytest.mark.parametrize(
    ("backend", "forms"),
    [
        *((name, ("matrix", "toeplitz")) for name in ("leak", "pmns", *RNS_BACKENDS[1:])),
        ("pmns", ("phi-52", "two-words")),
    ],
)
def test_no_branch_or_address_depends_on_a_secret(backend, forms):
    sources = tuple(
        pmns_source.source(generate_public(seeded_prime(bits), form, 5), name)
        for bits, form, name in zip((807, 401), forms, ("first", "second"), strict=True)
    )
    command = ["valgrind", "-q", "--error-exitcode=9", program("secrets.c", (), sources), backend]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == UNAVAILABLE:
        pytest.skip(f"this CPU has no {backend}")
    assert done.returncode == (9 if backend == "leak" else 0), done.stderr


@pytest.mark.parametrize("linking", [[], ["--static"]])
def test_installed_library_builds_the_manuals_example(linking, tmp_path):
    prefix, build = tmp_path / "prefix", f"BUILD={REPOSITORY}/build/library{len(linking)}"
    subprocess.run(["make", "-s", "install", f"PREFIX={prefix}", build], cwd=REPOSITORY, check=True)
    page = (REPOSITORY / "docs" / "library.md").read_text()
    (tmp_path / "example.c").write_text(page.split("```c\n")[1].split("```")[0])
    (tmp_path / "pmns.c").write_text(
        pmns_source.source(generate_public(NIST[256], "phi-52"), "p256")
    )
    found = os.environ | {
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        "LD_LIBRARY_PATH": f"{prefix}/lib",
    }
    flags = subprocess.check_output(
        ["pkg-config", "--cflags", "--libs", *linking, "rvmod"], env=found, text=True
    )
    subprocess.run(
        ["gcc", *linking, "example.c", "pmns.c", *flags.split()], cwd=tmp_path, check=True
    )
    printed = subprocess.check_output([tmp_path / "a.out"], env=found, text=True)
    assert printed.split()[0] == str(pow(3, 1000, 2**127 - 1) % 2**64)
