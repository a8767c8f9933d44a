"""The axes beyond the paper's, through the Python interface."""

import pytest
from support import REPOSITORY, written

import rvmod

POWERS = """#include <rvmod/kernel.h>
#include RVMOD_WORDS
static uint64_t values[RVMOD_CHANNELS];
void rvmod_kernel_setup(void) { for (int i = 0; i < RVMOD_CHANNELS; i++) values[i] = 3 + i; }
uint64_t rvmod_kernel(void) {
    uint64_t m = word_channel((1UL << 63) - 25), digest = 0;
    for (int i = 0; i < RVMOD_CHANNELS; i++)
        digest += values[i] = word_mul(values[i], values[i], m) + EXTRA;
    return digest;
}"""


def test_size_of_p_picks_the_fewest_channels_that_hold_it():
    kernels = ["rns-mul", "multiword-mul"]
    rows = rvmod.run_study({"kernel": kernels, "modulus_bits": [497, 498, 513]})
    assert list(rows["channels"]) == [8, 9, 9, 8, 8, 9]
    assert list(rows["modulus_bits"]) == [497, 498, 513] * 2
    assert set(rows["status"]) == {"ok"}


def test_64_bit_moduli_hold_a_longer_p():
    grid = {"word": "pseudo-mersenne", "channels": 8, "word_bits": range(63, 65)}
    narrow, wide = rvmod.run_study(grid).to_dict("records")
    assert (narrow["modulus_bits"], wide["modulus_bits"], wide["word_bits"]) == (497, 505, 64)
    assert (wide["status"], wide["instructions"] != narrow["instructions"]) == ("ok", True)


def test_compiler_flags_reach_the_kernel_and_come_back_as_typed(tmp_path):
    flags = ["", "-O0", "-DTEXT='a; $(b)'", "-fno-such-flag"]
    rows = rvmod.run_study({"channels": 4, "cflags": flags}, tmp_path)
    assert list(rows["status"]) == ["ok", "ok", "ok", "failed"]
    assert rows["cycles"][1] > 2 * rows["cycles"][0] == 2 * rows["cycles"][2]
    assert rows["cflags"][1] == "-O0"
    assert ",'-O0" in (tmp_path / "results.csv").read_text()


def test_own_kernel_is_timed_and_checked_against_its_native_run(tmp_path):
    kernel = written(tmp_path / "my kernel.c", POWERS)
    grid = {"kernel": kernel, "channels": 100, "cflags": "-DEXTRA=0"}
    rows = rvmod.run_study(grid | {"word": ["modulo", "instruction"], "mulmod_delay": [4, 40]})
    assert (set(rows["status"]), set(rows["kernel"])) == ({"ok"}, {"my kernel.c"})
    divides, same, quick, slow = rows["cycles"]
    assert divides == same > slow > quick


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (
            "#ifdef __riscv\n#define EXTRA 1\n#else\n#define EXTRA 0\n#endif\n" + POWERS,
            "wrong result",
        ),
        ("int other(void) { return 1; }", "defines neither"),
        ('long rvmod_kernel(void) { __asm__("li a0, 1"); return 1; }', "must also run natively"),
    ],
)
def test_own_kernel_that_cannot_be_vouched_for_fails(source, reason, tmp_path):
    (row,) = rvmod.run_study({"kernel": written(tmp_path / "k.c", source)}).to_dict("records")
    assert (row["status"], reason in row["reason"]) == ("failed", True)


def test_own_rns_kernel_gets_the_tables_and_the_big_integer_check(tmp_path):
    source = (REPOSITORY / "kernels/rns/rns.c").read_text()
    wrong = source.replace("extend_back(z, system, digits);", "")
    kernels = [
        "rns-mul",
        written(tmp_path / "copy.c", source),
        written(tmp_path / "wrong.c", wrong),
    ]
    rows = rvmod.run_study({"kernel": kernels, "channels": 5})
    assert list(rows["status"]) == ["ok", "ok", "failed"]
    assert rows["instructions"][0] == rows["instructions"][1]


def test_cache_size_and_ways_need_only_fit_together():
    rows = rvmod.run_study([{"channels": 2, "l1d_size_kib": 48, "l1d_ways": [3, 6]}])
    assert list(rows["status"]) == ["ok", "ok"]


def test_bad_grid_raises_input_error():
    with pytest.raises(rvmod.InputError, match='Did you mean "modulus_bits"'):
        rvmod.run_study({"modulus bit": 2048})
