"""The recorded gem5 results: complete, current, and matched by the model."""

import pytest
from support import rvmod

from rvmod import paths
from rvmod.analysis.paper.selection import (
    MONTGOMERY,
    TUNED_INSTRUCTION,
    TUNED_STOCK,
    Selection,
    textbook,
)
from rvmod.analysis.paper.tables import published
from rvmod.results.merging import read_recorded
from rvmod.results.reading import read_results
from rvmod.studies.study import find_study, load_study
from rvmod.toolchain.compilers import RISCV

STUDIES = ["paper", "tuned", "variants", "break-even", "applications"]


@pytest.mark.parametrize("study", STUDIES)
def test_every_configuration_is_recorded_as_ok(study):
    recorded = read_recorded([study])
    assert list(recorded.rows["status"]) == ["ok"] * len(
        load_study(find_study(study)).configurations
    )
    assert (recorded.provenance["engine"], recorded.provenance["engine_version"]) == (
        "gem5",
        "24.0.0.1",
    )


@pytest.mark.parametrize("study", STUDIES)
def test_model_matches_the_recorded_results(study, tmp_path):
    assert rvmod("sweep", find_study(study), "--out", tmp_path).returncode == 0
    recorded, ours = read_recorded([study]), read_results(tmp_path)
    both = ours.rows[ours.rows["status"] == "ok"].merge(
        recorded.rows, on=recorded.identity, suffixes=("", "_gem5")
    )
    assert len(both) == (recorded.rows["isa"] == "riscv").sum()
    if recorded.provenance["compilers"]["riscv"] != RISCV.version:
        # Another compiler makes other programs, but must not change what the study concludes.
        ratios = (both["cycles"] / both["cycles_gem5"]).astype(float)
        assert (
            ratios.groupby([both["kernel"], both["word"], both["core"]])
            .median()
            .between(0.75, 1.25)
            .all()
        )
        return
    stale = f"the kernels changed: record {paths.RECORDED.name}/{study} again"
    assert ours.provenance["programs"].items() <= recorded.provenance["programs"].items(), stale
    assert (both["instructions"] == both["instructions_gem5"]).all(), stale
    errors = (both["cycles"] / both["cycles_gem5"] - 1).abs().groupby(both["core"])
    assert errors.mean().max() <= 0.03
    assert errors.max().max() <= 0.10


@pytest.mark.parametrize(
    ("program", "minor", "o3"),
    [
        (TUNED_INSTRUCTION, 54_000, 14_600),
        (TUNED_STOCK, 139_000, 39_000),
        (MONTGOMERY, 73_000, 29_000),
    ],
)
def test_tuned_kernels_stay_within_their_budgets(program, minor, o3):
    recorded = Selection(read_recorded())
    assert recorded.cycles(program, "minor", 64) <= minor
    assert recorded.cycles(program, "o3", 64) <= o3


def test_papers_form_is_no_slower_than_in_the_paper():
    recorded = Selection(read_recorded())
    for core, isa, variant, printed in published()["table3"]:
        assert recorded.cycles(textbook(*variant.split()).on(isa), core, 64) <= printed
