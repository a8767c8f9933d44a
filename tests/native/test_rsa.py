import ctypes
import math
import subprocess

import pytest
from flint import fmpz
from programs import rns
from support import rvmod, written

from rvmod.errors import InputError, RunError
from rvmod.native import peers
from rvmod.native.benchmark import seeded_key_primes
from rvmod.native.library import PMNS_BACKENDS, Size, integers_array, library, zeros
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
    for system in ("rns", "fastest", "pmns"):
        done = rvmod(
            "sign", key, message, "--out", out, "--system", system, "--threads", 3, **cache
        )
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        assert out.read_bytes() == openssl("dgst", "-sha256", "-sign", key, message)
        cached_files.append(sorted((tmp_path / "cache").rglob("*.so")))
    assert cached_files[0] == cached_files[1] == cached_files[2]
    assert len(cached_files[0]) == len(cache)


@pytest.mark.parametrize("threads", [1, 3, 8])
def test_eight_primes_equal_gmp(threads):
    primes = seeded_key_primes(8)
    signer = Signer([library().rns(p) for p in primes], 65537)
    d = pow(65537, -1, math.lcm(*(p - 1 for p in primes)))
    for message in (0, 1, primes[2], signer.n // 7, signer.n - 1):
        assert signer.power(message, threads) == pow(fmpz(message), d, signer.n)  # FLINT calls GMP


@pytest.mark.parametrize("backend", PMNS_BACKENDS)
@pytest.mark.parametrize("sizes", [(512, 512), (256,) * 8, (130, 700, 64), (1024, 1024), (4, 5)])
def test_batch_equals_the_private_power(sizes, backend):
    primes = [seeded_key_primes(at + 1, bits * (at + 1))[0] for at, bits in enumerate(sizes)]
    signer = Signer([rns(p, backend) for p in primes], 65537)
    d = pow(65537, -1, math.lcm(*(p - 1 for p in primes)))
    messages = [0, 1, primes[1], signer.n - 1, *(signer.n // each for each in range(2, 9))]
    wanted = [pow(fmpz(each), d, signer.n) for each in messages]
    for count, threads in ((0, 1), (1, 1), (1, 2), (3, 1), (11, 1), (11, 3)):
        assert signer.powers(messages[:count], threads) == wanted[:count]


def test_primes_never_meet_the_message_or_one_number_twice():
    primes, seen = seeded_key_primes(8)[:2], []

    @ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.POINTER(ctypes.c_uint64)), Size, Size, Size)
    def watched(task, count, state, prime):
        seen.append(task[0][0])
        peers._peers().peer_gmp_powers(task, Size(count), None, Size(prime))

    for _ in range(2):
        signer = Signer([library().rns(p) for p in primes], 65537)
        peers._peers().peer_use(signer.handle, Size(1), watched, None)
        assert len({signer.power(12345) for _ in range(70)}) == 1
    assert len({12345, *seen}) == 1 + 2 * 70 * 2


def test_one_bad_message_leaves_the_whole_batch_zero():
    signer = Signer([library().rns(p) for p in seeded_key_primes(8)[:2]], 65537)
    numbers = integers_array([5, signer.n, 7], signer.words)
    status = library().c.rvmod_rsa_sign_batch(numbers, numbers, Size(3), signer.handle, 1)
    assert (b"not below" in library().c.rvmod_status_text(status), any(numbers)) == (True, False)


def test_several_files_are_signed_into_a_folder(tmp_path):
    key, out = new_key(tmp_path / "key.pem", "rsa_keygen_bits:1024"), tmp_path / "signed"
    files = [written(tmp_path / f"é {at}.txt", "x" * at) for at in range(5)]
    for chosen in (files, files[:1]):
        assert rvmod("sign", key, *chosen, "--out", out).returncode == 0
        for file in chosen:
            signature = out / f"{file.name}.sig"
            assert signature.read_bytes() == openssl("dgst", "-sha256", "-sign", key, file)
            signature.unlink()
    namesake, earlier = written(out / files[0].name, ""), written(out / "é 0.txt.sig", "kept")
    refused = {
        "same name": (files[0], namesake, "--out", out),
        "would overwrite": (files[0], earlier, "--out", out),
        "must be a folder": (*files, "--out", earlier),
        "does not exist": (files[0], tmp_path / "absent", "--out", out),
    }
    for message, arguments in refused.items():
        done = rvmod("sign", key, *arguments)
        assert (done.returncode, message in done.stderr, earlier.read_text()) == (2, True, "kept")


def test_faulty_result_is_withheld():
    primes = seeded_key_primes(8)[:2]
    signer = Signer([library().rns(primes[0] * 3), library().rns(primes[1])], 65537)
    with pytest.raises(RunError, match="withheld"):
        signer.power(12345)
    with pytest.raises(RunError, match="withheld"):
        signer.powers([12345] * 8)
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
