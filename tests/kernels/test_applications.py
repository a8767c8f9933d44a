import re
import subprocess

import pytest

from rvmod.analysis.selection import Program, Selection
from rvmod.engines.base import Job
from rvmod.errors import RunError
from rvmod.kernels import applications
from rvmod.kernels.building import Builder
from rvmod.kernels.catalog import Variant
from rvmod.kernels.measuring import build_measured
from rvmod.machine import load_machine
from rvmod.params import p256
from rvmod.results.merging import read_recorded

RNS = Variant("riscv", "rns-p256", "instruction", "kawamura", 5)
PLAIN = Variant("riscv", "multiword-p256", "none", "none", 4)


def output_of(model, variant):
    program = build_measured(variant, Builder("riscv", model.described))
    return program, model.run(
        Job(program.path, "riscv", "minor", load_machine().resolved("minor"), 10**8)
    ).stdout


def openssl_key():
    """A new private scalar, and its public point."""
    command = "openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -text"
    text = subprocess.check_output(command.split(), text=True)
    private, public = (
        re.sub(r"[\s:]", "", each)
        for each in re.search(r"priv:(.*)pub:(.*)ASN1", text, re.DOTALL).groups()
    )
    return int(private, 16), (int(public[2:66], 16), int(public[66:], 16))


@pytest.mark.parametrize("variant", [RNS, PLAIN], ids=["rns", "multiword"])
def test_multiple_of_the_base_point_is_openssls_public_key(variant, model, monkeypatch):
    x, y = p256.BASE_POINT
    for scalar, point in (openssl_key(), (1, (x, y)), (p256.ORDER - 1, (x, p256.P - y))):
        assert p256.multiple(scalar) == point
        monkeypatch.setattr(
            applications, "make_application", lambda v, k=scalar: applications.p256_multiple(v, k)
        )
        program, output = output_of(model, variant)
        assert program.read(output).cycles > 100_000


@pytest.mark.parametrize(
    "kernel",
    ["rns-pow", "rns-inv-plus-minus", "rns-inv-fermat", "multiword-inv-binary", "pmns-mul"],
)
def test_one_wrong_bit_in_a_result_is_noticed(kernel, model):
    program, output = output_of(
        model, Variant("riscv", kernel, "instruction", "kawamura", 3).essential()
    )
    words = [int.from_bytes(output[at : at + 8], "little") for at in range(16, len(output) - 8, 8)]
    assert program.is_right(words)
    assert not program.is_right([words[0] ^ 4, *words[1:]])
    with pytest.raises(RunError, match="checksum"):
        program.read(output[:-1] + bytes([output[-1] ^ 1]))


@pytest.mark.parametrize("word", ["pseudo-mersenne", "instruction"])
@pytest.mark.parametrize(("core", "bits"), [("minor", 192), ("minor", 384), ("o3", 384)])
def test_plus_minus_is_six_times_as_fast_as_fermat_on_gem5(core, bits, word):
    recorded = Selection(read_recorded(["applications"]))
    fermat, plus_minus = (
        recorded.by_modulus_bits(Program(f"rns-inv-{method}", word, "kawamura"), core)[bits]
        for method in ("fermat", "plus-minus")
    )
    assert fermat >= 6 * plus_minus
