import re
import shutil

import pytest
from support import rvmod, written

from rvmod.toolchain.compilers import RISCV

PRELUDE = "#include <rvmod/intrinsics.h>\n#include <rvmod/runtime.h>\n"


def run(tmp_path, body, *options, prelude=PRELUDE):
    return rvmod(
        "run", written(tmp_path / "my program.c", f"{prelude}int main(void) {{ {body} }}"), *options
    )


def test_output_and_status_pass_through(engine_name, tmp_path):
    body = """rvmod_print("is "); rvmod_print_unsigned(mulmod(-1, -1, 0));
              rvmod_print_signed(INT64_MIN);
              rvmod_print_hex(submod(0, 1, 256)); return 42;"""
    done = run(tmp_path, body, "--engine", engine_name)
    assert (done.returncode, done.stdout) == (42, "is 1-92233720368547758080xff")
    assert done.stderr.startswith(engine_name)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('__asm__ volatile(".4byte 0x700b");', "illegal instruction 0x700b at 0x[0-9a-f]{5}"),
        ("*(volatile int *)0x7770 = 1;", "bad address 0x7770"),
        ("((void (*volatile)(void))0x7770)();", "bad address.* 0x77[47]0"),
        ("for (;;);", "still running at 0x[0-9a-f]{5}.* endless loop"),
    ],
)
def test_fault_ends_with_its_address_and_keeps_the_output(target, body, message, tmp_path):
    engine, core = target
    done = run(
        tmp_path,
        f'rvmod_print("before"); {body}',
        "--engine",
        engine.name,
        "--core",
        core,
        "--max-cycles",
        50_000,
    )
    assert (done.returncode, done.stdout) == (1, "before")
    assert re.search(message, done.stderr), done.stderr


def test_delay_option_reaches_the_cycle_counter(timed, tmp_path):
    body = """uint64_t cycles = 0;
    for (volatile int i = 0; i < 2; i++) {
        cycles = rvmod_cycles();
        __asm__ volatile(".rept 100\\n.insn r4 0x0b, 0, 0, t0, t0, t1, t2\\n.endr" ::: "t0");
        cycles = rvmod_cycles() - cycles;
    }
    rvmod_print_unsigned(cycles);"""
    engine, core = timed
    short, long = (
        int(
            run(
                tmp_path, body, "--engine", engine.name, "--core", core, "--mulmod-delay", delay
            ).stdout
        )
        for delay in (4, 9)
    )
    assert long - short == pytest.approx(500, abs=5)


def test_c_library_is_linked_when_a_program_calls_it(timed, tmp_path):
    body = """int *p = malloc(1 << 20); p[200000] = 7;
              printf("%d %s\\n", *(volatile int *)(p + 200000), "x"); free(p);"""
    done = run(
        tmp_path,
        body,
        "--engine",
        timed[0].name,
        "--core",
        timed[1],
        prelude="#include <stdio.h>\n#include <stdlib.h>\n",
    )
    assert (done.returncode, done.stdout) == (0, "7 x\n"), done.stderr


def test_changed_header_is_noticed(tmp_path):
    for status in (3, 4):
        written(tmp_path / "mine.h", f"#define STATUS {status}\n")
        assert run(tmp_path, "return STATUS;", prelude='#include "mine.h"\n').returncode == status


def test_bad_input_gets_status_2_and_its_cause(tmp_path):
    source = written(tmp_path / "ok.c", "int main(void) { return 0; }")
    RISCV.run(source, "-o", "dynamic", cwd=tmp_path)
    RISCV.run(source, "-static", "-o", "static", cwd=tmp_path)
    (tmp_path / "cut").write_bytes((tmp_path / "static").read_bytes()[:5000])
    cases = {
        "does not exist": [tmp_path / "absent.c"],
        "does not build": [written(tmp_path / "bad.c", "int main(void) { return }")],
        "neither a source file nor an ELF": [written(tmp_path / "text", "hello")],
        "not for 64-bit RISC-V": [shutil.which("true")],
        "link it with -static": [tmp_path / "dynamic"],
        "truncated": [tmp_path / "cut"],
        'Did you mean "o3"': [source, "--core", "03"],
        "it must be from 1 to 256": [source, "--mul-delay", "0"],
        "Add --engine gem5": [source, "--gem5", "gem5.opt"],
    }
    for message, arguments in cases.items():
        done = rvmod("run", *arguments)
        assert (done.returncode, message in done.stderr) == (2, True), done.stderr
