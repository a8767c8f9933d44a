import functools
import re
import struct
import subprocess
from dataclasses import replace

import pytest
from support import simulation_of, words

from rvmod.analysis.paper.selection import Kernel, Selection
from rvmod.errors import RunError
from rvmod.params import p256
from rvmod.results.merging import read_recorded
from rvmod.workloads.kernels import applications


def run_of(model, **grid):
    simulation = simulation_of(model, **grid)
    return simulation.executable, model.run(simulation.job)


def openssl_key():
    """A new private scalar, and its public point."""
    command = "openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -text"
    text = subprocess.check_output(command.split(), text=True)
    private, public = (
        re.sub(r"[\s:]", "", each)
        for each in re.search(r"priv:(.*)pub:(.*)ASN1", text, re.DOTALL).groups()
    )
    return int(private, 16), (int(public[2:66], 16), int(public[66:], 16))


@pytest.mark.parametrize("kernel", ["rns-p256", "multiword-p256"])
def test_multiple_of_the_base_point_is_openssls_public_key(kernel, model, monkeypatch):
    x, y = p256.BASE_POINT
    for scalar, point in (openssl_key(), (1, (x, y)), (p256.ORDER - 1, (x, p256.P - y))):
        assert p256.multiple(scalar) == point
        monkeypatch.setattr(
            applications, "p256_product", lambda v, _, k=scalar: applications.p256_multiple(v, k)
        )
        program, run = run_of(model, kernel=kernel)
        assert program.read(run).cycles > 100_000


@pytest.mark.parametrize(
    "kernel",
    ["rns-pow", "rns-inv-plus-minus", "rns-inv-fermat", "multiword-inv-binary", "pmns-mul"],
)
def test_one_wrong_bit_in_a_result_is_noticed(kernel, model):
    program, run = run_of(model, kernel=kernel, channels=3)
    assert program.read(run).status == "ok"
    *record, checksum = words(run.stdout)
    record[2] ^= 4
    matching = functools.reduce(lambda total, word: (31 * total + word) % 2**64, record, 1)
    for last, cause in ((checksum, "checksum"), (matching, "wrong result")):
        with pytest.raises(RunError, match=cause):
            program.read(replace(run, stdout=struct.pack(f"<{len(record) + 1}Q", *record, last)))


@pytest.mark.parametrize("word", ["pseudo-mersenne", "instruction"])
@pytest.mark.parametrize(("core", "bits"), [("minor", 192), ("minor", 384), ("o3", 384)])
def test_plus_minus_is_six_times_as_fast_as_fermat_on_gem5(core, bits, word):
    recorded = Selection(read_recorded(["applications"]))
    fermat, plus_minus = (
        recorded.by_modulus_bits(Kernel(f"rns-inv-{method}", word, "kawamura"), core)[bits]
        for method in ("fermat", "plus-minus")
    )
    assert fermat >= 6 * plus_minus
