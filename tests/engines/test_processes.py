import sys

import pytest

from rvmod.toolchain import processes


def test_child_gets_its_input_and_added_variables():
    finished = processes.run(["sh", "-c", "cat; echo $A >&2"], stdin=b"\0" * 10**6, env={"A": "b"})
    assert (finished.stdout, finished.stderr) == (b"\0" * 10**6, b"b\n")


def test_child_that_hangs_is_ended():
    with pytest.raises(processes.TimeLimitError, match="did not finish"):
        processes.run(["sleep", "60"], timeout=0.2)


def test_endless_output_is_cut_off():
    with pytest.raises(processes.OutputLimitError, match="limit of 1 MiB") as caught:
        processes.run(["yes"], most_output=1 << 20)
    assert 0 < len(caught.value.output) <= 1 << 20


def test_allocation_past_the_limit_fails():
    finished = processes.run([sys.executable, "-Sc", "bytearray(1 << 29)"], most_memory=1 << 28)
    assert "MemoryError" in finished.log
