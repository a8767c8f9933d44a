import subprocess

import pytest
from support import EXAMPLES, run_c, words

from rvmod.isa.description import load_instructions
from rvmod.isa.generate import INCLUDE, intrinsics_header
from rvmod.toolchain.compilers import RISCV

SPECIFIED = {"mulmod": 0x68C5850B, "addmod": 0x68C5950B, "submod": 0x68C5A50B}


def compiled(source, tmp_path, *flags):
    command = [
        RISCV.path,
        "-O2",
        "-ffreestanding",
        f"-I{INCLUDE}",
        *flags,
        "-xc",
        "-",
        "-o",
        tmp_path / "out",
    ]
    subprocess.run(command, input=f"#include <rvmod/intrinsics.h>\n{source}", text=True, check=True)
    return (tmp_path / "out").read_bytes()


def test_committed_header_follows_from_the_description():
    assert (INCLUDE / "rvmod" / "intrinsics.h").read_text() == intrinsics_header(
        load_instructions()
    )


@pytest.mark.parametrize("name", SPECIFIED)
def test_stock_compiler_emits_the_specified_word(name, tmp_path):
    source = f"uint64_t f(int _, uint64_t a, uint64_t b, uint64_t m) {{ return {name}(a, b, m); }}"
    assert SPECIFIED[name].to_bytes(4, "little") in compiled(source, tmp_path, "-c")


def test_compiler_may_merge_and_drop_intrinsics(tmp_path):
    source = "uint64_t f(uint64_t a) { addmod(a, a, a); return mulmod(a, a, 7) * mulmod(a, a, 7); }"
    assert compiled(source, tmp_path, "-S").count(b".insn") == 1


def test_state_register_is_read_in_program_order_even_across_mispredictions(target, open_engine):
    engine = open_engine(target[0].name, EXAMPLES / "three-register.toml", EXAMPLES / "fused.toml")
    source = """uint64_t seen[600];
    int main(void) {
        volatile uint64_t slow = 1;
        uint64_t state = 1, sum = 0;
        setmod(97);
        for (int i = 0; i < 300; i++) {
            state = state * 6364136223846793005 + 1442695040888963407;
            seen[2 * i] = mulmod3(1234567, 7654321);
            if ((state / slow) >> 63)
                setmod((state / slow) >> 40);
            seen[2 * i + 1] = sum = macmod(sum, state, 12345);
        }
        rvmod_write(seen, sizeof seen);
        return 0;
    }"""
    wanted, state, total, modulus = [], 1, 0, 97
    for _ in range(300):
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        wanted.append(1234567 * 7654321 % modulus)
        modulus = state >> 40 if state >> 63 else modulus
        total = (total + state * 12345) % modulus
        wanted.append(total)
    assert words(run_c(engine, target[1], source).stdout) == wanted
