import ctypes
import math
import subprocess

import pytest
from flint import fmpz
from support import rvmod, written

from rvmod.errors import InputError, RunError
from rvmod.native.benchmark import seeded_key_primes
from rvmod.native.library import library, zeros
from rvmod.native.rsa import Signer, read_key


def openssl(*arguments):
    return subprocess.run(["openssl", *map(str, arguments)], capture_output=True, check=True).stdout


def new_key(path, *options):
    openssl(
        "genpkey",
        "-algorithm",
        "RSA",
        *(f for each in options for f in ("-pkeyopt", each)),
        "-out",
        path,
    )
    return path


@pytest.mark.parametrize("primes", [2, 3, 4])
def test_signature_equals_openssls_and_leaves_nothing_in_the_cache(primes, tmp_path):
    key = new_key(tmp_path / "key.pem", "rsa_keygen_bits:4096", f"rsa_keygen_primes:{primes}")
    message, out = written(tmp_path / "message", "a message"), tmp_path / "signature"
    assert len(read_key(key).primes) == primes
    cache = {"RVMOD_CACHE": str(tmp_path / "cache")} if primes == 4 else {}
    cached_files = []
    for system in ("rns", "pmns"):
        done = rvmod(
            "sign", key, message, "--out", out, "--system", system, "--threads", 3, **cache
        )
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        assert out.read_bytes() == openssl("dgst", "-sha256", "-sign", key, message)
        cached_files.append(sorted((tmp_path / "cache").rglob("*.so")))
    assert cached_files[0] == cached_files[1]
    assert len(cached_files[0]) == len(cache)


@pytest.mark.parametrize("threads", [1, 3, 8])
def test_eight_primes_equal_gmp(threads):
    primes = seeded_key_primes(8)
    signer = Signer([library().rns(p) for p in primes], 65537)
    d = pow(65537, -1, math.lcm(*(p - 1 for p in primes)))
    for message in (0, 1, primes[2], signer.n // 7, signer.n - 1):
        assert signer.power(message, threads) == pow(fmpz(message), d, signer.n)  # FLINT calls GMP


def test_faulty_result_is_withheld():
    primes = seeded_key_primes(8)[:2]
    signer = Signer([library().rns(primes[0] * 3), library().rns(primes[1])], 65537)
    with pytest.raises(RunError, match="withheld"):
        signer.power(12345)
    signature, message = zeros(17), zeros(17)
    signature[0] = message[0] = 12345
    assert library().c.rvmod_rsa_sign(signature, message, signer.handle, ctypes.c_uint(1)) != 0
    assert not any(signature)


def test_equal_primes_are_refused():
    with pytest.raises(InputError, match="primes must differ"):
        Signer([library().rns(1009), library().rns(1009)], 65537)


def test_keys_in_other_forms_are_read_or_refused_by_name(tmp_path):
    key = new_key(tmp_path / "key.pem", "rsa_keygen_bits:1024")
    other = tmp_path / "other.pem"
    other.write_bytes(openssl("rsa", "-in", key, "-traditional").replace(b"\n", b"\r\n"))
    assert read_key(other) == read_key(key)
    assert str(read_key(key).primes[0]) not in repr(read_key(key))
    refused = {
        "is encrypted": openssl("pkey", "-in", key, "-aes128", "-passout", "pass:word"),
        "no private key": openssl("pkey", "-in", key, "-pubout"),
        "not an RSA key": openssl("genpkey", "-algorithm", "ed25519"),
        "is damaged": key.read_bytes()[:300] + key.read_bytes()[365:],
    }
    for message, content in refused.items():
        other.write_bytes(content)
        with pytest.raises(InputError, match=message):
            read_key(other)
