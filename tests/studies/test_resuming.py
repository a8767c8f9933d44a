"""A sweep that is stopped in any way ends as one that was not."""

import os
import random
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import COMMAND, rows_of, rvmod, written

STUDY = """[[grid]]
core = ["minor", "o3"]
channels = [32, 40]
mulmod_delay = "1..40"
addmod_delay = [1, 2]
"""
SIMULATIONS = 320


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return written(tmp_path_factory.mktemp("study") / "study.toml", STUDY)


@pytest.fixture(scope="module")
def uninterrupted(study):
    assert rvmod("sweep", study, "--out", study.parent).returncode == 0
    return rows_of(study.parent)


def start(study, out, file_size=resource.RLIM_INFINITY, env=None):
    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background job ignores it
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, resource.RLIM_INFINITY))

    command = [*COMMAND, "sweep", study, "--out", out, "--jobs", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, preexec_fn=prepare, env=env, **pipes)


def wait_for_results(child, out):
    def logged():
        log = out / "results.sqlite-wal"
        return log.stat().st_size if log.exists() else 0

    before = logged()
    while child.poll() is None and logged() < before + 50_000:
        time.sleep(0.01)


def reused_in_finishing(study, out):
    counts = re.search(r"(\d+) simulated, (\d+) reused", rvmod("sweep", study, "--out", out).stdout)
    assert int(counts[1]) + int(counts[2]) == SIMULATIONS
    return int(counts[2])


def test_sweep_killed_at_20_random_moments_loses_nothing(study, uninterrupted, tmp_path):
    moments = random.Random(5)
    for turn in range(20):
        with start(study, tmp_path) as child:
            child.stdout.readline()  # the plan is made, and the store opens next
            if turn == 2:  # so that there is something to lose, however slow the machine
                wait_for_results(child, tmp_path)
            time.sleep(moments.uniform(0, 0.15))
            child.kill()
        assert child.returncode == -signal.SIGKILL
    assert reused_in_finishing(study, tmp_path) > 0
    assert rows_of(tmp_path) == uninterrupted


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_interrupted_sweep_says_so_and_resumes(how, study, uninterrupted, tmp_path):
    with start(study, tmp_path) as child:
        wait_for_results(child, tmp_path)
        child.send_signal(how)
        assert child.communicate()[1].endswith(b"run it again to resume.\n")
    assert child.returncode == 130
    assert reused_in_finishing(study, tmp_path) > 0
    assert rows_of(tmp_path) == uninterrupted


def test_sweep_that_cannot_write_says_so_and_resumes(study, uninterrupted, tmp_path):
    with start(study, tmp_path, file_size=200_000) as child:
        assert b"cannot use" in child.communicate()[1]
    assert (child.returncode, (tmp_path / "results.csv").exists()) == (1, False)
    assert reused_in_finishing(study, tmp_path) > 0
    assert rows_of(tmp_path) == uninterrupted


def simulations_in(folder):
    """The processes whose command names the folder."""
    found = []
    for process in Path("/proc").iterdir():
        entry = process / "cmdline"
        try:
            found += [entry] if f"summary={folder}".encode() in entry.read_bytes() else []
        except OSError:
            continue
    return found


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_child_outlives_the_sweep(how, tmp_path):
    endless = '#ifdef __riscv\nfor (;;) __asm__ volatile("");\n#endif\n'
    written(tmp_path / "slow.c", f"unsigned long rvmod_kernel(void) {{\n{endless}return 1; }}")
    study = written(tmp_path / "study.toml", '[[grid]]\nkernel = "slow.c"')
    with start(study, tmp_path / "out", env=os.environ | {"TMPDIR": str(tmp_path)}) as child:
        while child.poll() is None and not simulations_in(tmp_path):
            time.sleep(0.05)
        time.sleep(0.2)
        assert child.poll() is None
        child.send_signal(how)
    deadline = time.monotonic() + 5
    while simulations_in(tmp_path) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not simulations_in(tmp_path)
