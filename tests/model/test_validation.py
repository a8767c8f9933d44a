import csv
import json

import pytest
from support import rows_of, rvmod, written

from rvmod import paths
from rvmod.analysis.validation import with_errors
from rvmod.errors import RunError
from rvmod.studies.confirm import spread_out
from rvmod.toolchain.compilers import RISCV
from rvmod.validation import corpus, records


def test_model_matches_the_recorded_corpus(tmp_path):
    if (
        RISCV.version
        not in json.loads((records.RECORDED / "versions.json").read_text())["compilers"]
    ):
        pytest.skip("the corpus was recorded with another compiler")
    done = rvmod("validate", "--out", tmp_path, GEM5="")
    assert done.returncode == 0, done.stdout + done.stderr
    with (tmp_path / "validation.csv").open(newline="") as stream:
        programs = {(row["set"], row["program"]) for row in csv.DictReader(stream)}
    assert len(programs) == len(list(paths.CORPUS.glob("*/*.c"))) >= 30
    assert "held-out" in done.stdout
    assert (tmp_path / "scatter.png").read_bytes().startswith(b"\x89PNG")


def test_errors_on_cycles_and_on_speedups():
    place = {"set": "tuning", "program": "p", "core": "o3"}
    frame = with_errors(
        [
            place | {"machine": "default", "model": 110, "gem5": 100},
            place | {"machine": "wide", "model": 50, "gem5": 50},
        ]
    )
    assert list(frame["cycle_error"]) == pytest.approx([0.1, 0])
    assert list(frame["speedup_error"].dropna()) == pytest.approx([0.1])


def test_engines_that_compute_different_things_are_not_compared(model):
    cases = corpus.corpus_cases(model.described, jobs=2)[:1]
    with pytest.raises(RunError, match="on the model, but"):
        corpus.compare(cases, [corpus.Figures(9, 5, 1)], [corpus.Figures(9, 5, 2)])


def test_machine_outside_the_validated_range_is_flagged(tmp_path):
    study = written(tmp_path / "study.toml", "[[grid]]\nchannels = 2\nmulmod_delay = [4, 100]")
    assert rvmod("sweep", study, "--out", tmp_path).returncode == 0
    usual, extreme = rows_of(tmp_path)
    assert (usual["warning"], "units.mulmod.delay is 100" in extreme["warning"]) == ("", True)
    assert rvmod("report", tmp_path).returncode == 0
    assert "1 rows carry a warning" in (tmp_path / "report.html").read_text()


def test_confirmed_points_differ_in_every_axis_they_can():
    rows = [
        {"core": core, "channels": n, "cycles": n} for core in ("minor", "o3") for n in range(1, 9)
    ]
    first, second = (rows[at] for at in spread_out(rows, 2))
    assert first["core"] != second["core"]
    assert abs(first["channels"] - second["channels"]) >= 3
    assert spread_out(rows, 99) == list(range(16))


def test_confirm_puts_gem5s_cycles_in_the_report_until_the_rows_change(gem5, tmp_path):
    study = written(
        tmp_path / "study.toml", '[[grid]]\ncore = ["minor", "o3"]\nchannels = [2, 3, 4]'
    )
    assert (
        rvmod("sweep", study, "--out", tmp_path, "--confirm", 2, "--gem5", gem5.binary).returncode
        == 0
    )
    assert rvmod("report", tmp_path).returncode == 0
    assert "On these 2 points" in (tmp_path / "report.html").read_text()
    assert {row["engine"] for row in rows_of(tmp_path)} == {"model"}
    assert (
        rvmod("sweep", study, "--out", tmp_path).returncode
        == rvmod("report", tmp_path).returncode
        == 0
    )
    assert "On these" not in (tmp_path / "report.html").read_text()
