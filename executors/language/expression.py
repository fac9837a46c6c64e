"""Expressions: a column's name, a number, or a function of those, such as `sum(times("price", "quantity"))`."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from typing import Annotated, Any, NamedTuple, TypeAlias

from executors.errors import ProgramError
from executors.language.literals import fits, print_literal
from executors.language.operator import OPERATORS, Role
from executors.tables.column import Column, Kind
from executors.tables.rows import Rows
from executors.values.types import Literal

Dated: TypeAlias = Annotated[Column, frozenset({Kind.DATE})]
Passing: TypeAlias = Annotated[Rows, "the rows that meet a condition"]
Unevaluated: TypeAlias = Annotated[Any, "an expression that the function works out itself"]
UnevaluatedCondition: TypeAlias = Annotated[Any, "a condition that the function works out itself"]


class Form(Enum):
    SCALAR = auto()
    """A value for each row."""
    AGGREGATE = auto()
    """A value for each group. Its function is first given the rows of each."""
    CONDITION = auto()
    """The rows that pass."""


class Function(NamedTuple):
    name: str
    form: Form
    run: Callable[..., Any]
    parameters: tuple[Any, ...]
    """The type of each argument."""
    more: Any
    """The type of any further ones, if it takes them."""
    words: str
    """{0} and {1} stand for its arguments, and {more:LEAD|SEPARATOR/IF NONE} for the further ones."""
    takes_frame: bool = False

    def types(self, count: int) -> tuple[Any, ...]:
        """Of so many arguments."""
        extra = count - len(self.parameters)
        if extra < 0 or (extra and self.more is None):
            least = "at least " if self.more else ""
            raise ProgramError(f"{self.name} takes {least}{len(self.parameters)} argument(s), not {count}")
        return self.parameters + (self.more,) * extra

    def check(self, arguments: Sequence["Argument"]) -> None:
        for argument, type_ in zip(arguments, self.types(len(arguments)), strict=True):
            if not takes(type_, argument):
                raise ProgramError(f"{self.name} cannot take {print_argument(argument)} there")


FUNCTIONS: dict[str, Function] = {}


def function(form: Form, words: str) -> Callable[[Callable[..., Any]], Function]:
    """Declare a function of expressions."""

    def declare(run: Callable[..., Any]) -> Function:
        declared = describe(run, form, words)
        FUNCTIONS[declared.name] = declared
        return declared

    return declare


def describe(run: Callable[..., Any], form: Form, words: str) -> Function:
    """A first parameter called `frame`, `groups` or `place` is given by the interpreter, and is not an argument."""
    parameters = list(inspect.signature(run).parameters.values())
    given = [parameter for parameter in parameters if parameter.name not in ("frame", "groups", "place")]
    more = given.pop().annotation if given and given[-1].kind is inspect.Parameter.VAR_POSITIONAL else None
    types = tuple(parameter.annotation for parameter in given)
    return Function(run.__name__.rstrip("_"), form, run, types, more, words, parameters[0].name == "frame")


def find_function(name: str) -> Function:
    """Every filter is a condition too."""
    if name in FUNCTIONS:
        return FUNCTIONS[name]
    if name not in OPERATORS or OPERATORS[name].role is not Role.FILTER:
        raise ProgramError(f"unknown function {name!r}")
    return _as_condition(OPERATORS[name])


@cache
def _as_condition(operator: Any) -> Function:
    words = operator.words.removeprefix("keep the rows where ").replace("drop the rows where", "it is not so that")
    column = Annotated[Column, operator.columns[0]]
    return Function(operator.name, Form.CONDITION, operator.function, (column, *operator.literals), None, words)


def kinds_of(type_: Any) -> frozenset[Kind] | None:
    """The kinds of column that a parameter takes, or None if it takes something else."""
    if type_ is Column:
        return frozenset(Kind)
    return type_.__metadata__[0] if getattr(type_, "__origin__", None) is Column else None


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    arguments: tuple["Argument", ...] = ()
    text: str = field(init=False, compare=False, repr=False)
    depth: int = field(init=False, compare=False, repr=False)
    """How many aggregates lie one inside another, and so how often rows must have been grouped."""

    def __post_init__(self) -> None:
        declared = self.function
        declared.check(self.arguments)
        inner = 0 if declared.takes_frame else max(map(depth_of, self.arguments), default=0)
        object.__setattr__(self, "text", f"{self.name}({', '.join(map(print_argument, self.arguments))})")
        object.__setattr__(self, "depth", inner + (declared.form is Form.AGGREGATE))

    @property
    def function(self) -> Function:
        return find_function(self.name)

    def __hash__(self) -> int:
        return hash(self.text)

    def __str__(self) -> str:
        return self.text


Expression: TypeAlias = str | float | Call
"""Text names a column. One across keys is named by its path, as in "Album.Artist.Name"."""
Argument: TypeAlias = Call | Literal


def call(declared: Function, *arguments: Argument) -> Call:
    return Call(declared.name, arguments)


def takes(type_: Any, argument: Argument) -> bool:
    if type_ in (Passing, UnevaluatedCondition):
        return is_condition(argument)
    if type_ is Unevaluated or kinds_of(type_):
        return not is_condition(argument) if isinstance(argument, Call) else fits(argument, str | float)
    return fits(argument, type_)


def is_condition(argument: Argument) -> bool:
    return isinstance(argument, Call) and argument.function.form is Form.CONDITION


def depth_of(argument: Argument) -> int:
    return argument.depth if isinstance(argument, Call) else 0


def print_argument(argument: Argument) -> str:
    return argument.text if isinstance(argument, Call) else print_literal(argument)


def walk(argument: Argument) -> Iterator[Argument]:
    """The argument, and all that lie inside it."""
    yield argument
    for inner in argument.arguments if isinstance(argument, Call) else ():
        yield from walk(inner)
