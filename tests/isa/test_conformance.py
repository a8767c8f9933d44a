import itertools
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import xmodarith_cases as cases
from support import run_c, words, written

from rvmod.errors import RunError
from rvmod.isa.generate import INCLUDE
from rvmod.toolchain.cache import cached

NAMES = list(cases.FUNCT3)
OPERANDS = cases.directed() + cases.seeded()


def conformance_program(write):
    table = b"".join(struct.pack("<3Q", *case) for case in OPERANDS)
    folder = cached("test-cases", [table], lambda folder: (folder / "cases").write_bytes(table))
    return f"""
    __asm__(".data\\n.p2align 3\\ncases: .incbin \\"{folder / "cases"}\\"\\n.text");
    extern uint64_t cases[];
    int main(void) {{
        for (uint64_t *c = cases; c != cases + {3 * len(OPERANDS)}; c += 3) {{
            const uint64_t a = c[0], b = c[1], m = c[2];
            c[0] = mulmod(a, b, m), c[1] = addmod(a, b, m), c[2] = submod(a, b, m);
        }}
        {write}(cases, {len(table)});
        return 0;
    }}"""


def mismatches(output):
    asked = itertools.product(OPERANDS, NAMES)
    return [
        (name, case, result)
        for (case, name), result in zip(asked, words(output), strict=True)
        if result != cases.expected(name, *case)
    ][:5]


def test_engine_agrees_with_the_oracle(target):
    assert mismatches(run_c(*target, conformance_program("rvmod_write")).stdout) == []


def test_portable_c_agrees_with_the_oracle(tmp_path):
    prelude = "#include <stdio.h>\n#include <rvmod/intrinsics.h>\n"
    prelude += "#define put(p, n) fwrite(p, 1, n, stdout)"
    source = written(tmp_path / "portable.c", prelude + conformance_program("put"))
    flags = ["-O2", "-fsanitize=undefined", "-fno-sanitize-recover", f"-I{INCLUDE}"]
    subprocess.run(["gcc", *flags, source, "-o", tmp_path / "portable"], check=True)
    assert mismatches(subprocess.check_output([tmp_path / "portable"])) == []


def test_any_register_may_alias_any_other_and_x0_stays_zero(target):
    start = {0: 0, 10: 2**64 - 3, 11: 2**63 + 11, 12: 1000003, 13: 2**61 - 1}
    lines, wanted = [], []
    for name, (rd, *sources) in itertools.product(NAMES, cases.register_choices((10, 11, 12, 13))):
        lines += [f"mv x{10 + k}, x{28 + k}" for k in range(4)]
        lines.append(f".4byte {cases.encoding(name, rd, *sources):#x}")
        lines += [f"sd x{number}, {8 * k}(t0)" for k, number in enumerate(start)] + [
            "addi t0, t0, 40"
        ]
        after = start | {rd: cases.expected(name, *(start[number] for number in sources)), 0: 0}
        wanted += after.values()
    setup = ["lla t0, seen", *(f"li x{28 + k}, {start[10 + k]:#x}" for k in range(4))]
    code = "\\n".join([*setup, *lines])
    source = f"""uint64_t seen[{len(wanted)}];
    int main(void) {{
        __asm__ volatile("{code}"
            ::: "t0", "a0", "a1", "a2", "a3", "t3", "t4", "t5", "t6", "memory");
        rvmod_write(seen, sizeof seen);
        return 0;
    }}"""
    assert words(run_c(*target, source).stdout) == wanted


def test_neighbouring_encodings_trap(target):
    def traps(word):
        with pytest.raises(RunError) as caught:
            run_c(*target, f'int main(void) {{ __asm__ volatile(".4byte {word:#x}"); return 0; }}')
        return str(caught.value).startswith(f"illegal instruction {word:#x} at 0x")

    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(traps, cases.neighbours()))
