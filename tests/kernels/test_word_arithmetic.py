import ctypes
import itertools
from pathlib import Path

import pytest
from host import library
from hypothesis import given
from hypothesis import strategies as st
from support import EXAMPLES

SHIPPED = [f"words/{name}.h" for name in ("modulo", "pseudo-mersenne", "instruction")]
EXAMPLE_WORDS = [str(EXAMPLES / f"{name}.h") for name in ("three-register", "fused", "folding")]
BACK_ENDS = [*itertools.product(SHIPPED, (63, 64)), *itertools.product(EXAMPLE_WORDS, [63])]
EXACT = {"mul": int.__mul__, "add": int.__add__, "sub": int.__sub__}


def compute(header, bits, operation, a, b, m):
    source = Path(__file__).with_name("word_operations.c")
    function = library(source, f'-DRVMOD_WORDS="{header}"', f"-DRVMOD_WORD_BITS={bits}")[operation]
    function.restype = ctypes.c_uint64
    return function(*map(ctypes.c_uint64, (a, b, m)))


@pytest.mark.parametrize("header", SHIPPED)
@pytest.mark.parametrize(
    ("operation", "a", "b", "m", "answer"),
    [
        ("mul", 2**32, 2**32, 2**64 - 59, 59),
        ("mul", 2**64 - 60, 2**64 - 60, 2**64 - 59, 1),
        ("mul", 2**63 - 26, 2**63 - 26, 2**63 - 25, 1),
        ("mul", 325654443865334333, 17710483775273399766, 2**64 - 59, 111),
        ("mul", 369042883488674109, 9220672776674250584, 2**63 - 25, 34),
        ("sub", 0, 2**64 - 60, 2**64 - 83, 18446744073709551510),
        ("add", 2**64 - 84, 2**64 - 60, 2**64 - 83, 22),
    ],
)
def test_cases_that_the_papers_reduction_gets_wrong(header, operation, a, b, m, answer):
    assert compute(header, m.bit_length(), operation, a, b, m) == answer


@pytest.mark.parametrize(("header", "bits"), BACK_ENDS)
@given(c=st.sampled_from([1, 25, 59, 65535]), word=st.integers(0, 2**63 - 1))
def test_results_are_exact_and_reduced_at_the_edges(header, bits, c, word):
    m = 2**bits - c
    edges = [0, 1, word, m - 1, m, 2**bits - 1]
    for (operation, exact), a, b in itertools.product(EXACT.items(), edges, edges):
        if operation == "mul" or a < m:
            assert compute(header, bits, operation, a, b, m) == exact(a, b) % m
