"""The shipped circuits: what each computes, for which operands, and in how many cycles."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rvmod.hardware.designs import SOURCES, Design
from rvmod.isa.steps import WORD_BITS

OFFSET_BITS = 13  # 256 channels need c up to about 5,000

_R4 = {"rs1": "a", "rs2": "b", "rs3": "modulus"}
_WITH_ADDEND = {"rs1": "a", "rs2": "b", "rs3": "addend"}
# The base instructions have no description.
BASE_MEANINGS = {"mul": "rd = rs1 * rs2", "mulhu": "rd = rs1 * rs2 >> width"}


@dataclass(frozen=True)
class Operation:
    instruction: str
    op: int = 0
    ports: Mapping[str, str] = field(default_factory=lambda: _R4)  # by register field


@dataclass(frozen=True)
class Circuit:
    module: str
    stages: int
    operations: tuple[Operation, ...]
    domain: str | None = None  # in the language of meanings
    parameters: Mapping[str, int] = field(default_factory=dict)
    is_pipelined: bool = True

    def design(self, width: int = WORD_BITS, **changes: int) -> Design:
        inputs = {"op": 2} | dict.fromkeys(("a", "b", "addend", "modulus"), width)
        parameters = {"WIDTH": width, **self.parameters, **changes}
        return Design(SOURCES / f"{self.module}.sv", parameters, inputs, {"result": width})


def pseudo_mersenne_domain(width: int = WORD_BITS, offset_bits: int = OFFSET_BITS) -> str:
    return " or ".join(f"0 < 2**{k} - rs3 <= {2**offset_bits}" for k in (width - 1, width))


def addmod_domain(width: int = WORD_BITS) -> str:
    unreduced = f"(rs3 >> {width - 4} == 7 or rs3 >> {width - 3} == 7) and -rs3 <= dividend < 4*rs3"
    return f"rs1 < rs3 and rs2 < rs3 or rs3 == 0 or {unreduced}"


def barrett_domain(width: int = WORD_BITS) -> str:
    return f"rs3 == 0 or dividend < rs3 * 2**{width + 2}"


_PRODUCTS = (Operation("mul", 0), Operation("mulhu", 1))
_MULMOD = (Operation("mulmod"),)
_FUSED = (
    Operation("maccmod", 0, {"rd": "addend", "rs1": "a", "rs2": "b", "rs3": "modulus"}),
    Operation("maddmod", 0, {"rd": "a", "rs1": "b", "rs2": "addend", "rs3": "modulus"}),
)
_OFFSETS = {"OFFSET_BITS": OFFSET_BITS}

YARDSTICK = "multiplier"
CIRCUITS = {
    YARDSTICK: Circuit("rvmod_multiplier", 3, _PRODUCTS),
    "multiply-add": Circuit(
        "rvmod_multiply_add",
        4,
        (*_PRODUCTS, Operation("maddlo", 2, _WITH_ADDEND), Operation("maddhi", 3, _WITH_ADDEND)),
    ),
    "addmod": Circuit(
        "rvmod_addmod",
        2,
        (Operation("addmod", 0), Operation("submod", 1)),
        addmod_domain(),
    ),
    "pseudo-mersenne": Circuit(
        "rvmod_pseudo_mersenne", 6, _MULMOD, pseudo_mersenne_domain(), _OFFSETS
    ),
    "pseudo-mersenne-fused": Circuit(
        "rvmod_pseudo_mersenne", 6, _FUSED, pseudo_mersenne_domain(), _OFFSETS | {"FUSED": 1}
    ),
    "barrett": Circuit("rvmod_barrett", 11, _MULMOD, barrett_domain()),
    "barrett-fused": Circuit("rvmod_barrett", 11, _FUSED, barrett_domain(), {"FUSED": 1}),
    "iterative": Circuit(
        "rvmod_iterative",
        3 * WORD_BITS + 4,
        (Operation("mulmod", 0), Operation("addmod", 1), Operation("submod", 2)),
        is_pipelined=False,
    ),
}
EXTENSIONS = ("xmuladd", "xmacmod")  # which describe the operations that Xmodarith lacks
