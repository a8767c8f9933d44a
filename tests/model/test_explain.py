import collections
import re

import pytest
from support import build, rvmod, written

from rvmod.engines.base import Job
from rvmod.engines.explanation import summarise
from rvmod.machine import load_machine

PROGRAM = """#include <rvmod/intrinsics.h>
#define APART __attribute__((noipa)) uint64_t
struct { uint64_t next, rest[7]; } lines[2048];
APART chained(uint64_t x) {
    for (int i = 0; i < 3000; i++) x = mulmod(mulmod(x, x, 99), x, 99); return x; }
APART dividing(uint64_t x) { uint64_t s = 0; for (int i = 1; i < 2000; i++) s ^= x / i; return s; }
APART linking(uint64_t x) {
    for (int i = 0; i < 2048; i++) lines[i].next = (i * 1665 + 1013) % 2048; return x; }
APART chasing(uint64_t x) { for (int i = 0; i < 2000; i++) x = lines[x].next; return x; }
APART guessing(uint64_t x) {
    for (int i = 0; i < 3000; i++, x += x * x | 5) if (x >> 40 & 1) __asm__ volatile("nop");
    return x;
}
int main(void) { chained(3), dividing(-1), chasing(linking(0)), guessing(12345); return 0; }
"""


@pytest.fixture
def program(tmp_path):
    return written(tmp_path / "program.c", PROGRAM)


def test_each_function_is_charged_to_what_holds_it_back(model, core, tmp_path):
    job = Job(build(model, PROGRAM), "riscv", core, load_machine().resolved(core), 10**8)
    ended, noted = model.explain(job, tmp_path)
    explanation = summarise(noted, job, ended.cycles)
    charges = {
        name: dict(zip(explanation.causes, counts, strict=False))
        for name, counts in explanation.by_function.items()
    }
    assert ended == model.run(job)
    assert sum(sum(causes.values()) for causes in charges.values()) == ended.cycles
    for function, cause in {
        "chained": "dependences",
        "dividing": "div unit",
        "chasing": "caches",
    }.items():
        assert max(charges[function], key=charges[function].get) == cause, charges[function]
    assert charges["guessing"]["mispredictions"] > 20 * charges["chained"]["mispredictions"]
    assert explanation.utilisation["mulmod"] == (6000, 6000 / ended.cycles)


def test_explanation_goes_to_standard_error(program):
    done = rvmod("run", program, "--explain")
    assert (done.returncode, done.stdout) == (0, "")
    assert re.search(
        r"By function.*chasing.*Unit utilisation.*mulmod +6,000", done.stderr, re.DOTALL
    )


def test_trace_follows_konatas_format(core, program, tmp_path):
    assert (
        rvmod(
            "run", program, "--core", core, "--trace", tmp_path / "trace", "--trace-length", 500
        ).returncode
        == 0
    )
    header, start, *lines = (
        line.split("\t") for line in (tmp_path / "trace").read_text().splitlines()
    )
    assert (header, start) == (["Kanata", "0004"], ["C=", "0"])
    lives = collections.defaultdict(list)
    for command, subject, *rest in lines:
        if command == "C":
            assert int(subject) > 0
        else:
            lives[int(subject)].append(rest[1] if command == "S" else command)
    assert list(lives) == list(range(500))
    assert {"".join(life) for life in lives.values()} == {"ILFDWXCR"}
    assert any("mulmod x" in line[-1] for line in lines)
