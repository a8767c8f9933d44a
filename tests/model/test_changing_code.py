"""Code that the program writes for itself."""

import pytest
from support import run_c

from rvmod.errors import RunError

# It writes `addi a0, a0, n; ret` for each n, and so returns 1 + 2 + ... + 20.
WRITER = """static volatile uint32_t code[2];
int main(void) {{
    long sum = 0;
    for (uint32_t n = 1; n <= 20; n++) {{
        code[0] = n << 20 | 0x50513, code[1] = 0x8067;
        __asm__ volatile("{flush}" ::: "a0", "a2", "a7", "memory");
        sum = ((long (*)(long))code)(sum);
    }}
    return sum;
}}"""


@pytest.mark.parametrize("flush", ["fence.i", "li a2, 0; li a7, 259; ecall"])
def test_new_code_runs_after_a_flush(model, core, flush):
    assert run_c(model, core, WRITER.format(flush=flush)).exit_status == 210


def test_data_does_not_run_without_one(model, core):
    with pytest.raises(RunError, match="no instruction at"):
        run_c(model, core, WRITER.format(flush=""))


def test_instruction_just_after_the_fence_is_fetched_again(model, core):
    source = r"""__asm__(".section .changing, \"awx\"; .p2align 2; .option push; .option norvc;"
        "patched: lla t0, 1f; sw a0, 0(t0); fence.i; 1: li a0, 1; ret; .option pop; .text");
    int patched(uint32_t word);
    int main(void) { return patched(0x01000513) + patched(0x00700513); } /* li a0, 16, and 7 */"""
    assert run_c(model, core, source).exit_status == 23
