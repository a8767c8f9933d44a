"""The manual's examples work as printed, and its figures are the recorded ones."""

import re
import shlex

import pytest
from support import REPOSITORY, rvmod, written

from rvmod.analysis.answer import speedups
from rvmod.analysis.selection import Selection
from rvmod.results.merging import read_recorded


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", (REPOSITORY / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("timing", ["model", "gem5"])
def test_tutorial_leads_to_a_speedup_table(timing, open_engine, spike, tmp_path):
    (_, description), (_, code), (_, study), (_, commands) = blocks("docs/adding-an-instruction.md")
    for name, text in {"maddmod.toml": description, "maddmod.c": code, "study.toml": study}.items():
        written(tmp_path / name, text)
    for line in commands.replace(
        "--engine gem5", f"--engine {open_engine(timing).name}"
    ).splitlines():
        done = rvmod(*shlex.split(line)[1:], cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    assert f"Engine: {timing}" in done.stdout
    rows = re.findall(r"o3 +maddmod\.c +(\d) +[\d,]+ +([\d.]+) +[\d.]+", done.stdout)
    assert [delay for delay, _ in rows] == ["5", "8"]
    assert float(rows[0][1]) > float(rows[1][1]) > 1


def test_example_program_runs(tmp_path):
    source = next(text for language, text in blocks("docs/toolchain.md") if language == "c")
    done = rvmod("run", written(tmp_path / "example.c", source))
    assert 4000 < int(done.stdout.removesuffix(" cycles\n")) < 6000


def test_example_study_and_machine_are_valid(tmp_path):
    machine, study = (
        next(text for kind, text in blocks(page) if kind == "toml")
        for page in ("docs/machine.md", "docs/studies.md")
    )
    written(tmp_path / "my-machine.toml", machine)
    written(tmp_path / "maddmod.toml", blocks("docs/adding-an-instruction.md")[0][1])
    done = rvmod("sweep", written(tmp_path / "study.toml", study), "--out", tmp_path, "--dry-run")
    assert "128 configurations" in done.stdout


@pytest.mark.parametrize("page", ["README.md", "docs/results.md"])
def test_headline_speedups_are_the_recorded_ones(page):
    text = (REPOSITORY / page).read_text()
    pairs = [
        re.findall(r"(\d\.\d\d) times", sentence)
        for sentence in speedups(Selection(read_recorded()))[1:]
    ]
    assert [f"| {minor} | {o3} |" in text for minor, o3 in pairs] == [True] * 3


def test_cycle_counts_in_the_results_page_are_recorded_ones():
    recorded = {
        cycles
        for study in ("paper", "tuned", "variants")
        for cycles in read_recorded([study]).rows["cycles"]
    }
    rows = re.findall(r"^\|.*", (REPOSITORY / "docs/results.md").read_text(), re.MULTILINE)
    shown = {
        int(cell.replace(",", ""))
        for row in rows
        for cell in re.findall(r"\| (\d+,\d{3})(?= \|)", row)
    }
    assert len(shown) > 20
    assert shown <= recorded


def test_links_lead_somewhere():
    for page in [
        REPOSITORY / "README.md",
        REPOSITORY / "isa/README.md",
        *(REPOSITORY / "docs").glob("*.md"),
    ]:
        for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
