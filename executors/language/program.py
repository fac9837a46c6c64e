"""Programs: immutable values that print as `equals("Nation", "Peru") | select("Gold")` and parse back."""

import ast
import json
import math
import re
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from typing import Any

from executors.errors import ProgramError
from executors.language.declaration import RANKS
from executors.language.operator import OPERATORS, Operator, Role, find_operator
from executors.tables.column import Kind, kinds_taking
from executors.values.numbers import Exact, as_number
from executors.values.printing import render
from executors.values.types import Date, Literal, Moment, Phrase

MAX_STEPS = 6
_DATE = r"[0-9]{4}-(?:0[0-9]|1[0-2])-(?:[0-2][0-9]|3[01])"
_MOMENT = _DATE + r" [0-2][0-9]:[0-5][0-9]:(?P<second>[0-5][0-9](?:\.[0-9]{1,9})?)"
_DECIMAL = r"-?[0-9]{1,120}(?:\.[0-9]{1,120})?"
MAX_RANK = 1_000_000_000
MAX_TEXT = 5_000_000


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    columns: tuple[str, ...] = ()
    literals: tuple[Literal, ...] = ()
    operator: Operator = field(init=False, compare=False, repr=False)
    kinds: tuple[frozenset[Kind], ...] = field(init=False, compare=False, repr=False)
    """The kinds that each column may have, given the operator and the literals."""

    def __post_init__(self) -> None:
        operator = find_operator(self.name)
        if (len(self.columns), len(self.literals)) != (len(operator.columns), len(operator.literals)):
            raise ProgramError(
                f"{self.name} takes {len(operator.columns)} column(s) and {len(operator.literals)} value(s)"
            )
        kinds = operator.columns
        for literal, expected in zip(self.literals, operator.literals, strict=True):
            if not _fits(literal, expected):
                raise ProgramError(f"{self.name} cannot take the value {literal!r}")
            if operator.role is Role.FILTER:
                kinds = (_both(kinds[0], kinds_taking(literal)),)
        object.__setattr__(self, "operator", operator)
        object.__setattr__(self, "kinds", kinds)

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(_print_literal, self.columns + self.literals))})"


@dataclass(frozen=True, slots=True)
class Program:
    """Steps that narrow or move a set of rows, then one output."""

    steps: tuple[Step, ...]

    def __post_init__(self) -> None:
        if not 0 < len(self.steps) <= MAX_STEPS:
            raise ProgramError(f"a program has 1 to {MAX_STEPS} steps, not {len(self.steps)}")
        *row_steps, final = (step.operator.role for step in self.steps)
        if final is not Role.OUTPUT or Role.OUTPUT in row_steps:
            raise ProgramError("a program has exactly one output, such as select or count, as its last step")

    def __str__(self) -> str:
        return " | ".join(map(str, self.steps))

    @classmethod
    def parse(cls, text: str) -> "Program":
        """The inverse of `str`. The text is read as syntax and never evaluated."""
        if len(text) > MAX_TEXT:
            raise ProgramError(f"a program has at most {MAX_TEXT:,} characters")
        try:
            node = ast.parse(text.strip(), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise ProgramError(f"cannot parse the program: {error}") from None
        steps = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
            steps.append(_parse_step(node.right))
            node = node.left
        return cls((_parse_step(node), *reversed(steps)))


@cache
def _both(one: frozenset[Kind], other: frozenset[Kind]) -> frozenset[Kind]:
    """Cached so that millions of steps share a few sets."""
    return one & other


def _fits(literal: Literal, expected: Any) -> bool:
    if expected in RANKS:
        return isinstance(literal, float) and literal.is_integer() and 1 <= literal <= MAX_RANK
    if isinstance(literal, float) and not math.isfinite(literal):
        return False
    return isinstance(literal, expected) and not (isinstance(literal, str) and "\0" in literal)


def _print_literal(literal: Literal) -> str:
    if isinstance(literal, Phrase):
        return f"phrase({_print_literal(literal.text)})"
    if isinstance(literal, Exact):
        return f'number("{literal!r}")'
    if isinstance(literal, Date | Moment):
        return f'date("{literal}")'
    return json.dumps(literal, ensure_ascii=False) if isinstance(literal, str) else render(literal)


def _parse_step(node: ast.expr) -> Step:
    match node:
        case ast.Call(ast.Name(name), arguments, []):
            values = tuple(map(_parse_literal, arguments))
            count = len(OPERATORS[name].columns) if name in OPERATORS else 0
            return Step(name, tuple(value for value in values[:count] if isinstance(value, str)), values[count:])
    raise ProgramError(f'expected a step such as select("Name") at character {node.col_offset + 1}')


def _parse_literal(node: ast.expr) -> Literal:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Constant(int(number) | float(number)) if not isinstance(number, bool) and number < 1e308:
            return as_number(Decimal(number)) if isinstance(number, int) and number < 1e39 else float(number)
        case ast.Call(ast.Name("number"), [ast.Constant(str(text))], []) if re.fullmatch(_DECIMAL, text):
            return as_number(Decimal(text))
        case ast.UnaryOp(ast.USub(), ast.Constant() as size) if isinstance(value := _parse_literal(size), float):
            return -value
        case ast.Call(ast.Name("phrase"), [ast.Constant(str(text))], []):
            return Phrase(text)
        case ast.Call(ast.Name("date"), [ast.Constant(str(text))], []) if re.fullmatch(_DATE, text):
            return Date(*map(int, text.split("-")))
        case ast.Call(ast.Name("date"), [ast.Constant(str(text))], []) if found := re.fullmatch(_MOMENT, text):
            year, month, day, hour, minute = map(int, re.split("[- :]", text)[:5])
            return Moment(year, month, day, round(3600 * hour + 60 * minute + float(found["second"]), 9))
    raise ProgramError(f'expected text, a number, phrase("…") or date("yyyy-mm-dd") at character {node.col_offset + 1}')
