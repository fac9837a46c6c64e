"""Programs: immutable values that print as `equals("Nation", "Peru") | select("Gold")` and parse back."""

import ast
import json
import math
import re
from dataclasses import dataclass, field

from executors.errors import ProgramError
from executors.operators import OPERATORS, Operator, Role
from executors.values import Date, Literal, Phrase, render

MAX_STEPS = 8
MAX_TEXT = 100_000


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    column: str | None = None
    literals: tuple[Literal, ...] = ()
    operator: Operator = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        operator = OPERATORS.get(self.name)
        if operator is None:
            raise ProgramError(f"unknown operator {self.name!r}")
        if isinstance(self.column, str) != bool(operator.kinds) or len(self.literals) != len(operator.literals):
            column = "a column" if operator.kinds else "no column"
            raise ProgramError(f"{self.name} takes {column} and {len(operator.literals)} value(s)")
        for literal, expected in zip(self.literals, operator.literals, strict=True):
            if not isinstance(literal, expected) or (isinstance(literal, float) and not math.isfinite(literal)):
                raise ProgramError(f"{self.name} cannot take the value {literal!r}")
        object.__setattr__(self, "operator", operator)

    def __str__(self) -> str:
        arguments = self.literals if self.column is None else (self.column, *self.literals)
        return f"{self.name}({', '.join(map(_print_literal, arguments))})"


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


def _print_literal(literal: Literal) -> str:
    if isinstance(literal, Phrase):
        return f"phrase({_print_literal(literal.text)})"
    if isinstance(literal, Date):
        return f'date("{literal}")'
    return json.dumps(literal, ensure_ascii=False) if isinstance(literal, str) else render(literal)


def _parse_step(node: ast.expr) -> Step:
    match node:
        case ast.Call(ast.Name(name), [], []):
            return Step(name)
        case ast.Call(ast.Name(name), [ast.Constant(str(column)), *literals], []):
            return Step(name, column, tuple(map(_parse_literal, literals)))
    raise ProgramError(f'expected a step such as select("Name") at character {node.col_offset + 1}')


def _parse_literal(node: ast.expr) -> Literal:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Constant(int(number) | float(number)) if not isinstance(number, bool) and number < 1e308:
            return float(number)
        case ast.UnaryOp(ast.USub(), ast.Constant() as size) if isinstance(value := _parse_literal(size), float):
            return -value
        case ast.Call(ast.Name("phrase"), [ast.Constant(str(text))], []):
            return Phrase(text)
        case ast.Call(ast.Name("date"), [ast.Constant(str(text))], []) if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return Date(*map(int, text.split("-")))
    raise ProgramError(f'expected text, a number, phrase("…") or date("yyyy-mm-dd") at character {node.col_offset + 1}')
