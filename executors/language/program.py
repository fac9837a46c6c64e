"""Programs: immutable values that print as `equals("Nation", "Peru") | select("Gold")` and parse back."""

import ast
from dataclasses import dataclass, field
from functools import cache

from executors.errors import ProgramError
from executors.language.clauses import SIGNATURES, start
from executors.language.expression import Argument, Call, Expression, Unevaluated, print_argument, takes
from executors.language.literals import LITERAL_FORMS, fits, parse_literal
from executors.language.operator import CLAUSES, Operator, Role, find_operator
from executors.tables.column import Kind, kinds_taking
from executors.values.types import Literal

MAX_STEPS = 6
"""Of a program that a policy writes about one table."""
MAX_WRITTEN_STEPS = 40
MAX_NESTING = 20
MAX_TEXT = 5_000_000


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    columns: tuple[str, ...] = ()
    literals: tuple[Literal, ...] = ()
    expressions: tuple[Argument, ...] = ()
    """A clause's arguments, or the columns of a step that computes one of them. `of` fills these in."""
    operator: Operator = field(init=False, compare=False, repr=False)
    kinds: tuple[frozenset[Kind], ...] = field(init=False, compare=False, repr=False)
    """The kinds that each column may have, given the operator and the literals."""

    def __post_init__(self) -> None:
        operator = find_operator(self.name)
        if self.name in CLAUSES:
            SIGNATURES[self.name].check(self.arguments)
        elif (len(self.columns), len(self.literals)) != (len(operator.columns), len(operator.literals)):
            raise ProgramError(
                f"{self.name} takes {len(operator.columns)} column(s) and {len(operator.literals)} value(s)"
            )
        kinds = operator.columns
        for literal, expected in zip(self.literals, operator.literals, strict=False):
            if not fits(literal, expected):
                raise ProgramError(f"{self.name} cannot take the value {literal!r}")
            if operator.role is Role.FILTER:
                kinds = (_both(kinds[0], kinds_taking(literal)),)
        object.__setattr__(self, "operator", operator)
        object.__setattr__(self, "kinds", kinds)

    @classmethod
    def of(cls, name: str, *arguments: Argument) -> "Step":
        """A step from its arguments, as they are written."""
        if name in CLAUSES:
            return cls(name, expressions=arguments)
        count = len(find_operator(name).columns)
        columns, rest = arguments[:count], arguments[count:]
        literals = tuple(value for value in rest if not isinstance(value, Call))
        if len(literals) < len(rest):
            raise ProgramError(f"{name} takes a value there; where(compare(…)) compares two expressions")
        if any(isinstance(column, float) or not takes(Unevaluated, column) for column in columns):
            raise ProgramError(f"{name} takes {count} column(s) and then {len(find_operator(name).literals)} value(s)")
        is_computed = any(isinstance(column, Call) for column in columns)
        return cls(name, tuple(map(str, columns)), literals, columns if is_computed else ())

    @property
    def operands(self) -> tuple[Expression, ...]:
        """An operator's columns, as expressions."""
        return self.expressions or self.columns  # type: ignore[return-value]

    @property
    def arguments(self) -> tuple[Argument, ...]:
        return (*self.operands, *self.literals)

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(print_argument, self.arguments))})"


@dataclass(frozen=True, slots=True)
class Program:
    """Steps that narrow or move a set of rows, then one output."""

    steps: tuple[Step, ...]

    def __post_init__(self) -> None:
        if not 0 < len(self.steps) <= MAX_WRITTEN_STEPS:
            raise ProgramError(f"a program has 1 to {MAX_WRITTEN_STEPS} steps, not {len(self.steps)}")
        if any(step.operator is start for step in self.steps[1:]):
            raise ProgramError("start can only be the first step")
        *row_steps, final = (step.operator.role for step in self.steps)
        if final is not Role.OUTPUT or Role.OUTPUT in row_steps:
            raise ProgramError("a program has exactly one output, such as select or count, as its last step")

    @property
    def is_relational(self) -> bool:
        """Whether it has a clause or an expression, and so needs frames."""
        return any(step.expressions or step.name in CLAUSES for step in self.steps)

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


def _parse_step(node: ast.expr) -> Step:
    match node:
        case ast.Call(ast.Name(name), arguments, []):
            return Step.of(name, *(_parse_argument(argument, 1) for argument in arguments))
    raise ProgramError(f'expected a step such as select("Name") at character {node.col_offset + 1}')


def _parse_argument(node: ast.expr, depth: int) -> Argument:
    if depth > MAX_NESTING:
        raise ProgramError(f"an expression is nested at most {MAX_NESTING} deep")
    match node:
        case ast.Call(ast.Name(name), arguments, []) if name not in LITERAL_FORMS:
            return Call(name, tuple(_parse_argument(argument, depth + 1) for argument in arguments))
    return parse_literal(node)
