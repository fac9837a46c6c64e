"""How a typed function becomes an operator."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from inspect import get_annotations
from typing import Annotated, Any, TypeAlias, TypeVar

from executors.column import NUMERIC, Column, Kind
from executors.values import Bound, Denotation, Literal

F = TypeVar("F", bound=Callable[..., Any])


class Role(IntEnum):
    FILTER = 0
    """(column, *literals) -> the rows that pass. The step keeps those among the current rows."""
    SELECTION = 1
    """(rows, *columns or the table, *literals) -> rows."""
    OUTPUT = 2
    """(rows, *columns or the table, *literals) -> the denotation. It ends the program."""


class Gives(Enum):
    ROWS = auto()
    CELLS = auto()
    """Values of the first column."""
    NUMBER = auto()
    WORDS = auto()
    """Headers, or the step's own literals."""
    PAIRS = auto()


Ordered: TypeAlias = Annotated[Column, NUMERIC | {Kind.DATE}]
Numeric: TypeAlias = Annotated[Column, NUMERIC]
Rank: TypeAlias = Annotated[float, "a whole number from 1 up"]
Cells: TypeAlias = Annotated[Denotation, Gives.CELLS]
Number: TypeAlias = Annotated[Denotation, Gives.NUMBER]
Words: TypeAlias = Annotated[Denotation, Gives.WORDS]
Pairs: TypeAlias = Annotated[Denotation, Gives.PAIRS]


@dataclass(frozen=True, eq=False, slots=True)
class Operator:
    name: str
    role: Role
    function: Callable[..., Any]
    columns: tuple[frozenset[Kind], ...]
    """The kinds that each of its columns may have."""
    literals: tuple[Any, ...]
    """The type of each literal that it takes."""
    gives: Gives


OPERATORS: dict[str, Operator] = {}


def _declarer(role: Role) -> Callable[[F], F]:
    def declare(function: F) -> F:
        types = get_annotations(function)
        gives = _note(types.pop("return"), Gives.ROWS)
        columns = tuple(_note(t, frozenset(Kind)) for t in types.values() if t in (Column, Ordered, Numeric))
        literals = tuple(t for t in types.values() if t in (Literal, Bound, Rank, str))
        name = function.__name__.rstrip("_")
        OPERATORS[name] = Operator(name, role, function, columns, literals, gives)
        return function

    return declare


def _note(annotation: Any, default: Any) -> Any:
    return getattr(annotation, "__metadata__", [default])[0]


row_filter = _declarer(Role.FILTER)
selection = _declarer(Role.SELECTION)
output = _declarer(Role.OUTPUT)
