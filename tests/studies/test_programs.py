"""`[program.NAME]`: building, running and checking users' own programs."""

import shutil
import subprocess

import pytest
from support import rows_of, rvmod, written

import rvmod as package
from rvmod.errors import InputError
from rvmod.results.reading import read_results
from rvmod.studies.study import load_study
from rvmod.studies.sweep import simulations_of
from rvmod.toolchain.compilers import RISCV

BENCH = """#include <rvmod/region.h>
#include <rvmod/runtime.h>
unsigned long step(unsigned long x);
int main(void) {
    unsigned long x = 3;
    rvmod_begin("all");
    for (int call = 0; call < 3; call++) {
        rvmod_begin("Inner, =1");
        for (int i = 0; i < 50; i++) x = step(x);
        rvmod_end("Inner, =1");
    }
    rvmod_end("all");
    char line[] = "first\\nx is 0000\\n";
    for (int at = 14; x; x /= 10) line[at--] = '0' + x % 10;
    rvmod_write(line, sizeof line - 1);
    return STATUS;
}"""
STOCK = (
    "volatile unsigned long m = 3329;\nunsigned long step(unsigned long x) { return x * 17 % m; }"
)
ADDED = """#include <rvmod/intrinsics.h>
unsigned long step(unsigned long x) { return mulmod(x, 17, MODULUS); }"""
STUDY = """[program.My-Powers]
sources = ["src/*.c"]
cflags = "-O2 -DSTATUS=0"
baseline = "stock"
variant.mulmod = { exclude = "src/step.c", sources = "fast.c", cflags = "-DMODULUS=3329" }
variant.stock = {}
"""
ANSWER = 3 * pow(17, 150, 3329) % 3329


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "my project"
    (folder / "src").mkdir(parents=True)
    for name, text in {"src/bench.c": BENCH, "src/step.c": STOCK, "fast.c": ADDED}.items():
        written(folder / name, text)
    return folder


def swept(project, study, **options):
    rows = package.run_study(written(project / "study.toml", study), project / "out", **options)
    return rows.to_dict("records")


def totals(rows):
    return {row["variant"]: row for row in rows if row["region"] == "total"}


def test_each_region_has_a_row_and_so_has_the_whole_run(project, engine_name):
    rows = swept(project, STUDY, engine=engine_name)
    assert [(row["variant"], row["region"], row["calls"]) for row in rows] == [
        (variant, *region)
        for variant in ("mulmod", "stock")
        for region in (("all", 1), ("Inner, =1", 3), ("total", 1))
    ]
    assert {(row["program"], row["baseline"], row["status"]) for row in rows} == {
        ("My-Powers", "stock", "ok")
    }
    outer, inner, whole = (row["instructions"] for row in rows[:3])
    assert 150 * 4 < inner < outer < whole


def test_delay_reaches_only_the_variant_that_uses_the_unit(project):
    written(project / "study.toml", STUDY + "[[grid]]\nmulmod_delay = [20, 30, 40]")
    done = rvmod("sweep", project / "study.toml", "--out", project / "out")
    assert "(4 simulated, 0 reused)" in done.stdout
    inner = [row for row in rows_of(project / "out") if row["region"] == "Inner, =1"]
    short, _, long, *stock = (int(row["cycles"]) for row in inner)
    assert long - short == pytest.approx(150 * 20, rel=0.03)
    assert len(set(stock)) == 1
    again = rvmod("sweep", project / "study.toml", "--out", project / "out")
    assert "(0 simulated, 4 reused)" in again.stdout


def test_variant_that_prints_something_else_fails_with_the_first_difference(project):
    rows = totals(swept(project, STUDY.replace("3329", "3331")))
    wrong = 3 * pow(17, 150, 3331) % 3331
    assert (rows["stock"]["status"], rows["mulmod"]["status"]) == ("ok", "failed")
    assert rows["mulmod"]["reason"] == (
        f"its output differs at line 2: it has 'x is {wrong:04}' "
        f"where the baseline stock has 'x is {ANSWER:04}'"
    )


def test_variant_is_checked_even_if_its_baseline_has_no_row(project):
    (row,) = swept(project, STUDY.replace("3329", "3331") + '[[grid]]\nvariant = "mulmod"')
    assert (row["status"], "differs at line 2" in row["reason"]) == ("failed", True)


def test_variant_that_exits_otherwise_fails(project):
    rows = totals(swept(project, STUDY.replace("=3329", "=3329 -USTATUS -DSTATUS=3")))
    assert rows["mulmod"]["reason"] == "it exited with status 3, and the baseline stock with 0"


def test_variant_of_a_baseline_that_fails_is_not_ok(project):
    written(project / "src" / "step.c", "not C")
    rows = totals(swept(project, STUDY))
    assert {row["status"] for row in rows.values()} == {"failed"}
    assert "cannot be checked" in rows["mulmod"]["reason"]


def test_ignored_lines_are_left_out_of_the_check(project):
    study = STUDY.replace("3329", "3331").replace(
        "baseline =", "ignore_lines = '^x is'\nbaseline ="
    )
    assert {row["status"] for row in swept(project, study)} == {"ok"}


@pytest.mark.parametrize(
    ("keys", "status", "said"),
    [
        ("", "ok", "nothing checks its result"),
        ("exit_status = 0", "ok", ""),
        ("exit_status = 1", "failed", "it exited with status 0, not 1"),
        ("expected_output = 'right.txt'", "ok", ""),
        ("expected_output = 'wrong.txt'", "failed", "where expected_output has 'second'"),
        ("max_cycles = 100", "failed", "endless loop"),
    ],
)
def test_lone_program_is_held_to_what_the_study_expects(keys, status, said, project):
    (project / "right.txt").write_bytes(f"first\r\nx is {ANSWER:04}\r\n".encode())
    written(project / "wrong.txt", "first\nsecond\n")
    study = f"[program.p]\nsources = 'src/*.c'\ncflags = '-DSTATUS=0'\n{keys}"
    row = swept(project, study)[-1]
    assert row["status"] == status
    assert said in row["reason"] + row["warning"] if said else not row["warning"]


def test_cxx_assembly_archives_arguments_input_and_files_work_together(project):
    written(project / "add.S", "#define NAME add\n.globl NAME\nNAME: add a0, a0, a1\nret\n")
    written(project / "ten.c", "long ten(void) { return 10; }")
    RISCV.run("-c", "ten.c", cwd=project)
    archiver = RISCV.run("-print-prog-name=ar", cwd=project).strip()
    subprocess.run([archiver, "rc", "libten.a", "ten.o"], cwd=project, check=True)
    written(
        project / "main.cpp",
        """#include <cstdio>
        #include <cstdlib>
        extern "C" long add(long, long), ten();
        int main(int, char **argv) {
            long typed = 0, stored = 0;
            std::FILE *file = std::fopen(argv[2], "r");
            if (std::scanf("%ld", &typed) + std::fscanf(file, "%ld", &stored) != 2)
                return 1;
            std::printf("%ld\\n", add(std::atol(argv[1]), ten()) + typed + stored);
        }""",
    )
    for name, text in {"in.txt": "200", "data file": "3000", "sum.txt": "3211\n"}.items():
        written(project / name, text)
    study = """[program.p]
    sources = ["libten.a", "main.cpp", "add.S"]
    args = [1, "data file"]
    stdin = "in.txt"
    expected_output = "sum.txt"
    """
    assert [row["status"] for row in swept(project, study)] == ["ok"]
    written(project / "data file", "4000")
    assert "it has '4211'" in swept(project, study)[0]["reason"]


def test_ready_elf_can_be_a_variant(project, model):
    _, stock = simulations_of(load_study(written(project / "a.toml", STUDY)), model)
    shutil.copy(stock.executable.path, project / "stock.elf")
    rows = totals(swept(project, STUDY + "variant.ready = { elf = 'stock.elf' }"))
    assert rows["ready"]["cycles"] == rows["stock"]["cycles"]


def test_program_and_kernels_share_a_study_a_merge_and_a_replay(project):
    swept(project, STUDY + "[[grid]]\n[[grid]]\nchannels = 2")
    package.run_study({"channels": 3}, project / "more")
    assert (
        rvmod("merge", project / "out", project / "more", "--out", project / "all").returncode == 0
    )
    rows = rows_of(project / "all")
    assert [(row["kernel"], row["program"], row["channels"]) for row in rows[5:]] == [
        ("none", "My-Powers", ""),
        ("rns-mul", "none", "2"),
        ("rns-mul", "none", "3"),
    ]
    for number in (2, 8):
        done = rvmod("replay", project / "all", number)
        assert (done.returncode, done.stderr) == (0, "")
        assert f"now:    ok, {int(rows[number - 1]['cycles']):,} cycles" in done.stdout


def test_python_takes_a_whole_study(project, monkeypatch):
    monkeypatch.chdir(project)
    program = {"sources": ["src/*.c"], "cflags": "-DSTATUS=0", "exit_status": 0}
    rows = package.run_study({"program": {"P": program}, "grid": {"core": ["minor", "o3"]}})
    assert list(rows.query("region == 'total'")["core"]) == ["minor", "o3"]


def test_sensitivity_varies_each_value_of_the_core_in_turn(project):
    study = STUDY + "[[grid]]\ncore = 'o3'\nmulmod_delay = 9\nvariant = 'mulmod'"
    base = totals(swept(project, study, sensitivity=True))["mulmod"]
    varied = read_results(project / "out").sensitivity
    varied = varied[varied["region"] == "total"].set_index(["varied", "value"])["cycles"]
    names = set(varied.index.get_level_values("varied"))
    assert {"o3_ordering_bytes", "l1d_size_kib", "mulmod_interval"} <= names
    assert not names & {"minor_width", "mulmod_delay"}
    direct = totals(swept(project, study + "\nalu_delay = 2"))["mulmod"]
    assert varied["alu_delay", 2] == direct["cycles"] > base["cycles"]
    assert not (project / "out" / "sensitivity.csv").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("src/*.c", "source/*.c", r'variant.mulmod: no file matches "source/\*.c"'),
        ('"stock"', '"stok"', 'unknown baseline "stok". Did you mean "stock"'),
        ("sources = [", "source = [", 'unknown key "source". Did you mean "sources"'),
        ('"fast.c"', '"study.toml"', "study.toml is not a kind of source"),
        ('exclude = "src/step.c"', 'exclude = "study.toml"', "not among the sources"),
        ("stock = {}", "stock = { elf = 'fast.c' }", "nor an ELF file"),
        ("stock = {}", "stock = { stdin = 'absent' }", "absent does not exist"),
        ("stock = {}", "stock = { include = 'absent' }", "include folder"),
        ("stock = {}", "stock = { ignore_lines = '(' }", "not a regular expression"),
        ("stock = {}", "stock = {}\n[[grid]]\nvariant = 'mulmd'", 'Did you mean "mulmod"'),
        ("stock = {}", "stock = {}\n[[grid]]\nvariant = 'stock'\nchannels = 2", "different kinds"),
        ("[program.My-Powers]", "[program]", "a program is a table with a name"),
    ],
)
def test_bad_program_is_refused_with_its_place(old, new, message, project):
    with pytest.raises(InputError, match=message):
        load_study(written(project / "study.toml", STUDY.replace(old, new)))
