"""How a typed function becomes an operator. Its moves follow from the types of its parameters."""

import inspect
import string
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypeAlias

from executors.errors import InputError
from executors.language.operator import CLAUSES, OPERATORS, Gives, Operator, Role
from executors.tables.column import NUMERIC, Column, Kind
from executors.tables.rows import Rows
from executors.tables.table import Table
from executors.values.types import Bound, Denotation, Literal

Ordered: TypeAlias = Annotated[Column, NUMERIC | {Kind.DATE}]
Numeric: TypeAlias = Annotated[Column, NUMERIC]

Cardinal: TypeAlias = Annotated[float, "a small number that a question gives as 3 or three"]
Ordinal: TypeAlias = Annotated[float, "a small number that a question gives as 3rd or third"]
Rank: TypeAlias = Annotated[float, "either of those"]
RANKS = (Cardinal, Ordinal, Rank)

Cells: TypeAlias = Annotated[Denotation, Gives.CELLS]
Number: TypeAlias = Annotated[Denotation, Gives.NUMBER]
Words: TypeAlias = Annotated[Denotation, Gives.WORDS]
Pairs: TypeAlias = Annotated[Denotation, Gives.PAIRS]

_Declarer: TypeAlias = Callable[[Callable[..., Any]], Operator]
_COLUMNS = (Column, Ordered, Numeric)
_FILTER_PARAMETERS = [(Column, Literal), (Column, Literal, Literal), (Column, Bound), (Column, Bound, Bound)]
_OTHER_PARAMETERS = [
    (Rows, Table),
    (Rows, Table, str, str),
    (Rows, Column),
    (Rows, Column, Column),
    *((Rows, target, rank) for target in (Table, Column) for rank in RANKS),
]
"""The parameters that a question can fill. `Column` stands for any of `_COLUMNS`."""


def row_filter(*, words: str, **traits: Any) -> _Declarer:
    """Declare a filter. The keywords are `Operator`'s fields."""
    return partial(_declare, Role.FILTER, words, traits)


def selection(*, words: str, **traits: Any) -> _Declarer:
    """Declare a selection. The keywords are `Operator`'s fields."""
    return partial(_declare, Role.SELECTION, words, traits)


def output(*, words: str, **traits: Any) -> _Declarer:
    """Declare an output. The keywords are `Operator`'s fields."""
    return partial(_declare, Role.OUTPUT, words, traits)


def _declare(role: Role, words: str, traits: dict[str, Any], function: Callable[..., Any]) -> Operator:
    name = function.__name__.rstrip("_")
    if name in CLAUSES or (name in OPERATORS and OPERATORS[name].function.__module__ != function.__module__):
        raise InputError(f"there is already an operator called {name}; give yours another name")
    signature = inspect.signature(function, eval_str=True)
    types = [parameter.annotation for parameter in signature.parameters.values()]
    operator = Operator(
        name=name,
        role=role,
        function=function,
        columns=tuple(_annotated(type_, frozenset(Kind)) for type_ in types if type_ in _COLUMNS),
        literals=tuple(type_ for type_ in types if type_ in (Literal, Bound, str, *RANKS)),
        gives=_annotated(signature.return_annotation, Gives.ROWS),
        words=words,
        **traits,
    )
    _check(operator, tuple(Column if type_ in _COLUMNS else type_ for type_ in types))
    OPERATORS[name] = operator
    return operator


def _check(operator: Operator, parameters: tuple[Any, ...]) -> None:
    name, is_output = operator.name, operator.role is Role.OUTPUT
    if parameters not in (_FILTER_PARAMETERS if operator.role is Role.FILTER else _OTHER_PARAMETERS):
        raise InputError(f"no question can fill the parameters of {name}; docs/language.md lists their types")
    if is_output == (operator.gives is Gives.ROWS):
        raise InputError(f"{name} must return {'Cells, Number, Words or Pairs' if is_output else 'Rows'}")
    if operator.min_rows not in (0, 1, 2):
        raise InputError(f"the min_rows of {name} must be 0, 1 or 2")
    places = [str(place) for place in range(len(operator.columns) + len(operator.literals))]
    for _, place, _, _ in string.Formatter().parse(operator.words + operator.header):
        if place is not None and place not in places:
            raise InputError(f"the words of {name} have {{{place}}}, but it takes {len(places)} argument(s), from 0 up")


def _annotated(type_: Any, default: Any) -> Any:
    """What `Annotated` adds to a type."""
    return getattr(type_, "__metadata__", [default])[0]
