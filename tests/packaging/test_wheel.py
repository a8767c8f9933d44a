"""The wheel, made from the sdist, installed read-only under a path with spaces."""

import os
import subprocess
import sys

import pytest
from support import REPOSITORY, rvmod, written


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a wheel")
    python, site = [sys.executable, "-m"], folder / "site packages"
    subprocess.run([*python, "build", "--no-isolation", "--outdir", folder, REPOSITORY], check=True)
    subprocess.run(
        [*python, "pip", "install", "--no-deps", "--target", site, *folder.glob("*.whl")],
        check=True,
    )
    subprocess.run(["chmod", "-R", "a-w", site], check=True)
    yield site
    subprocess.run(["chmod", "-R", "u+w", site], check=True)


def test_installed_command_works_outside_the_checkout(installed, tmp_path):
    environment = {"PYTHONPATH": str(installed), "RVMOD_CACHE": str(tmp_path / "a cache")}
    before = sorted(installed.rglob("*"))

    def command(*arguments):
        return rvmod(*arguments, cwd=tmp_path, PYTHONDONTWRITEBYTECODE="1", **environment)

    where = [sys.executable, "-Bc", "from rvmod import paths; print(paths.ROOT)"]
    root = subprocess.check_output(where, env=os.environ | environment, cwd=tmp_path, text=True)
    assert root == f"{installed}/rvmod/_share\n"
    assert "40 ok" in command("sweep", "quick", "--out", "my results").stdout
    assert "The report is my results/report.html" in command("report", "my results").stdout
    assert (
        command("run", written(tmp_path / "a b.c", "int main(void) { return 7; }")).returncode == 7
    )
    assert command("calc", "pow", 2, 10, 1001).stdout == "23\n"
    (tmp_path / "spike" / "customext").mkdir(parents=True)
    written(tmp_path / "spike" / "customext" / "customext.mk.in", "customext_install = yes\n")
    assert "would write" in command("patch", "spike", "spike", "--check").stdout
    assert sorted(installed.rglob("*")) == before


def test_help_loads_no_heavy_module():
    script = "import sys, rvmod.cli; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"pandas", "matplotlib", "pydantic", "flint", "jinja2", "numpy"}


def test_doctor_names_the_fix_for_what_is_missing():
    assert rvmod("doctor").returncode == 0
    done = rvmod("doctor", RVMOD_RISCV_CC="absent-gcc", GEM5="absent-gem5")
    assert done.returncode == 1
    assert "apt-get install gcc-riscv64-linux-gnu" in done.stdout
    assert "absent-gem5 does not exist" in done.stdout


def test_make_help_lists_the_targets():
    printed = subprocess.check_output(["make", "help"], cwd=REPOSITORY, text=True)
    assert {"sim-sweep", "test", "bench", "install", "binutils"} <= set(printed.split())
