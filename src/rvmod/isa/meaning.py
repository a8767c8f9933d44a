"""Translates an instruction's meaning, written as Python integer statements, into C.

The meaning is exact: each value's range is tracked, and a statement that could need more than
128 bits is refused. Only an assignment to a register drops bits.
"""

import ast
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from rvmod.documents import unknown

WORD = 1 << 64
FIELDS = ("rd", "rs1", "rs2", "rs3")

_RING = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}
_BITWISE = {ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"}
_COMPARISONS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


@dataclass(frozen=True)
class Meaning:
    """C statements on an array `operands`, and the positions in it that they read and write."""

    statements: tuple[str, ...]
    reads: frozenset[int]
    writes: frozenset[int]
    modulus: int | None  # the register that stands to the right of a `%`, if one does


@dataclass(frozen=True)
class _Value:
    code: str  # of type rvmod_u128, in two's complement
    least: int
    most: int

    @property
    def signed(self) -> str:
        return f"(rvmod_i128){self.code}"


def _fits(least: int, most: int) -> bool:
    return most < WORD**2 if least >= 0 else least >= -(WORD**2) // 2 and most < WORD**2 // 2


def _arithmetic(symbol: str, a: _Value, b: _Value) -> _Value:
    if symbol == "+":
        ends = [a.least + b.least, a.most + b.most]
    elif symbol == "-":
        ends = [a.least - b.most, a.most - b.least]
    else:
        ends = [x * y for x in (a.least, a.most) for y in (b.least, b.most)]
    return _Value(f"({a.code} {symbol} {b.code})", min(ends), max(ends))


def _bitwise(symbol: str, a: _Value, b: _Value) -> _Value:
    code = f"({a.code} {symbol} {b.code})"
    masks = [value.most for value in (a, b) if value.least >= 0]
    if symbol == "&" and masks:
        return _Value(code, 0, min(masks))
    span = 1 << max(end.bit_length() for value in (a, b) for end in (value.most, value.least + 1))
    return _Value(code, 0 if len(masks) == 2 else -span, span - 1)


def _shift(left: bool, a: _Value, amount: _Value) -> _Value:
    if amount.least < 0 or amount.most > 127:
        raise ValueError("a shift must be by 0 to 127 bits; mask the amount, as in (rs2 & 63)")
    amounts = (amount.least, amount.most)
    ends = [x << k if left else x >> k for x in (a.least, a.most) for k in amounts]
    operand = a.signed if a.least < 0 and not left else a.code
    code = f"(rvmod_u128)({operand} {'<<' if left else '>>'} (int){amount.code})"
    return _Value(code, min(ends), max(ends))


def _division(remainder: bool, a: _Value, divisor: _Value) -> _Value:
    if divisor.least < 0 or divisor.most >= WORD:
        raise ValueError("the right side of % and // must be an unsigned word (0 means 2^64)")
    function = f"rvmod_{'signed_' if a.least < 0 else ''}{'remainder' if remainder else 'quotient'}"
    code = f"{function}({a.code}, (uint64_t){divisor.code})"
    if remainder:
        return _Value(code, 0, WORD - 1 if divisor.least == 0 else divisor.most - 1)
    return _Value(code, min(a.least, 0), max(a.most, 0) // max(divisor.least, 1))


def _comparison(symbol: str, a: _Value, b: _Value) -> _Value:
    least = min(a.least, b.least)
    if not _fits(least, max(a.most, b.most)):
        raise ValueError("a comparison's two sides do not fit in the same 128 bits")
    left, right = (a.signed, b.signed) if least < 0 else (a.code, b.code)
    return _Value(f"(rvmod_u128)({left} {symbol} {right})", 0, 1)


def _constant(number: int) -> _Value:
    high, low = divmod(number % WORD**2, WORD)
    code = f"((rvmod_u128){high:#x}U << 64 | {low:#x}U)" if high else f"(rvmod_u128){low:#x}U"
    return _Value(code, number, number)


class _Translator:
    def __init__(self, registers: dict[str, int]) -> None:
        self.registers = registers
        self.locals: dict[str, _Value] = {}
        self.statements: list[str] = []
        self.reads: set[int] = set()
        self.writes: set[int] = set()
        self.modulus: int | None = None

    def assign(self, statement: ast.stmt) -> None:
        if not (
            isinstance(statement, ast.Assign)
            and len(statement.targets) == 1
            and isinstance(statement.targets[0], ast.Name)
        ):
            raise ValueError(f'"{ast.unparse(statement)}" is not of the form name = expression')
        name, value = statement.targets[0].id.lower(), self.value(statement.value)
        if name in FIELDS[1:]:
            raise ValueError(f"{name} cannot be written; only rd and state registers can")
        if name in self.registers:
            self.writes.add(self.registers[name])
            self.statements.append(f"operands[{self.registers[name]}] = (uint64_t){value.code};")
        else:
            variable = f"step{len(self.statements)}"
            self.statements.append(f"const rvmod_u128 {variable} = {value.code};")
            self.locals[name] = _Value(variable, value.least, value.most)

    def value(self, node: ast.expr) -> _Value:
        value = self._translate(node)
        if not _fits(value.least, value.most):
            raise ValueError(f'"{ast.unparse(node)}" can need more than 128 bits')
        return value

    def _name(self, name: str) -> _Value:
        if name in self.locals:
            return self.locals[name]
        if name not in self.registers:
            raise ValueError(unknown("name", name, [*self.registers, *self.locals]))
        position = self.registers[name]
        if position not in self.writes:
            self.reads.add(position)
        return _Value(f"(rvmod_u128)operands[{position}]", 0, WORD - 1)

    def _binary(self, operator: ast.operator, a: _Value, b: _Value) -> _Value | None:
        if type(operator) in _RING:
            return _arithmetic(_RING[type(operator)], a, b)
        if type(operator) in _BITWISE:
            return _bitwise(_BITWISE[type(operator)], a, b)
        if isinstance(operator, ast.LShift | ast.RShift):
            return _shift(isinstance(operator, ast.LShift), a, b)
        if isinstance(operator, ast.Mod | ast.FloorDiv):
            return _division(isinstance(operator, ast.Mod), a, b)
        if isinstance(operator, ast.Pow) and a.least == a.most and 0 <= b.least == b.most <= 128:
            return _constant(a.least**b.least)
        return None

    def _translate(self, node: ast.expr) -> _Value:
        result = None
        match node:
            case ast.Constant(value=int(number)):
                result = _constant(number)
            case ast.Name(id=name):
                result = self._name(name.lower())
            case ast.UnaryOp(op=ast.USub() | ast.Invert() as operator, operand=operand):
                start = _constant(0 if isinstance(operator, ast.USub) else -1)
                result = _arithmetic("-", start, self.value(operand))
            case ast.BinOp(left=left, op=binary, right=right):
                result = self._binary(binary, self.value(left), self.value(right))
                if isinstance(binary, ast.Mod) and isinstance(right, ast.Name):
                    self.modulus = self.registers.get(right.id.lower(), self.modulus)
            case ast.Compare(left=left, ops=[test], comparators=[right]) if (
                type(test) in _COMPARISONS
            ):
                result = _comparison(_COMPARISONS[type(test)], self.value(left), self.value(right))
            case ast.IfExp(test=condition, body=body, orelse=orelse):
                test_code, a, b = self.value(condition).code, self.value(body), self.value(orelse)
                code = f"({test_code} != 0 ? {a.code} : {b.code})"
                result = _Value(code, min(a.least, b.least), max(a.most, b.most))
        if result is None:
            raise ValueError(
                f'"{ast.unparse(node)}" is not supported; a meaning may use integers, '
                "+ - * // % << >> & | ^ ~, one comparison at a time, and `a if test else b`"
            )
        return result


def translate(source: str, fields: Sequence[str], state: Sequence[str]) -> Meaning:
    """Raises ValueError, with the cause, for a meaning that cannot be translated exactly."""
    registers = {name: FIELDS.index(name) for name in fields}
    registers |= {name: len(FIELDS) + number for number, name in enumerate(state)}
    try:
        body = ast.parse(textwrap.dedent(source).strip()).body
    except SyntaxError as error:
        raise ValueError(f"line {error.lineno} of the meaning: {error.msg}") from error
    translator = _Translator(registers)
    for statement in body:
        translator.assign(statement)
    if not translator.writes:
        raise ValueError("the meaning assigns neither rd nor a state register")
    return Meaning(
        tuple(translator.statements),
        frozenset(translator.reads),
        frozenset(translator.writes),
        translator.modulus,
    )
