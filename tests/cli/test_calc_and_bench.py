import csv

import pytest
from support import rvmod

from rvmod.errors import RunError
from rvmod.native.benchmark import race, time_signatures
from rvmod.native.library import library
from rvmod.native.peers import Chain, Contender

P = 2**255 - 19


@pytest.mark.parametrize("system", ["rns", "PMNS"])
@pytest.mark.parametrize(
    ("arguments", "answer"),
    [
        (("mul", "-0x10", 3 * P + 2), P - 32),
        (("pow", 3, "0X1F4"), pow(3, 500, P)),
        (("pow", 0, 0), 1),
        (("pow", 7, -2), pow(7, -2, P)),
        (("inv", -5), pow(-5, -1, P)),
    ],
)
def test_calc_prints_the_answer_in_decimal(system, arguments, answer):
    assert rvmod("calc", *arguments, hex(P), "--system", system).stdout == f"{answer}\n"


def test_calc_takes_numbers_longer_than_pythons_limit():
    assert rvmod("calc", "mul", "1" + "0" * 5000, 1, 7).stdout == f"{pow(10, 5000, 7)}\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("mul", 2, 3, 8), "is even"),
        (("mul", 2, "1.5", 7), '"1.5" is not a whole number'),
        (("mul", 2, 3, 7, "--system", "pnms"), 'Did you mean "pmns"'),
        (("mul", 2, 3, 2**200 + 1, "--system", "pmns"), "not prime"),
        (("inv", 6, 9), "multiples of 3"),
        (("inv", 0, P, "--system", "pmns"), "has no inverse"),
    ],
)
def test_calc_refuses_with_the_reason(arguments, message):
    done = rvmod("calc", *arguments)
    assert (done.returncode, done.stdout, message in done.stderr) == (2, "", True)


def test_bench_writes_ratios_beside_the_papers(tmp_path):
    done = rvmod(
        "bench", "--bits", 256, "--csv", tmp_path / "b.csv", "--figure", tmp_path / "b.svg"
    )
    assert ("Table VII" in done.stdout, "0.90" in done.stdout) == (True, True)
    with (tmp_path / "b.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    assert list(rows[0])[:5] == ["operation", "system", "backend", "bits", "gmp_ratio"]
    assert {(row["system"], row["backend"]) for row in rows} >= {
        ("rns", "scalar"),
        ("pmns", "scalar"),
    }
    assert {row["backend"] for row in rows} <= {"scalar", "avx2", "avx512"}
    assert all(float(row["gmp_ratio_low"]) <= float(row["gmp_ratio"]) for row in rows)
    assert "published" in (tmp_path / "b.svg").read_text()


def test_every_peer_signs_correctly():
    assert {row["system"] for row in time_signatures(8, lambda *_: None)} == {"rns", "pmns"}


def test_wrong_result_stops_the_benchmark():
    right = Chain(P, 2, 3).by_rvmod(library().rns(P))
    one_short = Contender(lambda count: right.run(max(count - 1, 0)), right.is_right)
    with pytest.raises(RunError, match="wrong result"):
        race({"ours": one_short}, rounds=2)
