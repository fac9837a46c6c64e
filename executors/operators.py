"""The language's operators, each declared once, as a function.

The parser, the type checker, the search and the decoder all read an operator's arguments off its annotations.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from inspect import get_annotations
from math import fsum
from typing import Annotated, Any, TypeAlias, TypeVar

from executors.rows import Rows, pick
from executors.table import Column, Kind, Table
from executors.values import Bound, Denotation, Literal, Value, tidy

Ordered: TypeAlias = Annotated[Column, frozenset({Kind.NUMBER, Kind.MEASURE, Kind.DATE})]
Numeric: TypeAlias = Annotated[Column, frozenset({Kind.NUMBER, Kind.MEASURE})]
Measured: TypeAlias = Annotated[Column, frozenset({Kind.MEASURE})]
Dated: TypeAlias = Annotated[Column, frozenset({Kind.DATE})]
F = TypeVar("F", bound=Callable[..., Any])


class Role(IntEnum):
    FILTER = 0
    """(column, *literals) -> the rows that pass. The step keeps those among the current rows."""
    SELECTION = 1
    """(rows, column or table) -> rows."""
    OUTPUT = 2
    """(rows, column or table) -> the denotation. It ends the program."""


@dataclass(frozen=True, eq=False, slots=True)
class Operator:
    name: str
    role: Role
    function: Callable[..., Any]
    kinds: frozenset[Kind]
    """The kinds of column that it takes; empty if it takes none."""
    literals: tuple[Any, ...]
    """The type of each literal that it takes."""


OPERATORS: dict[str, Operator] = {}


def _declare(role: Role, function: F) -> F:
    types = get_annotations(function)
    column = types.get("column")
    kinds = frozenset() if column is None else getattr(column, "__metadata__", [frozenset(Kind)])[0]
    literals = tuple(annotation for annotation in types.values() if annotation in (Literal, Bound))
    name = function.__name__.rstrip("_")
    OPERATORS[name] = Operator(name, role, function, kinds, literals)
    return function


row_filter = partial(_declare, Role.FILTER)
selection = partial(_declare, Role.SELECTION)
output = partial(_declare, Role.OUTPUT)


@row_filter
def equals(column: Column, value: Literal) -> Rows:
    """Rows whose cell matches the value."""
    return column.matching(value)


@row_filter
def differs(column: Column, value: Literal) -> Rows:
    """Rows whose cell does not match the value, empty cells included."""
    return ~column.matching(value)


@row_filter
def either(column: Column, one: Literal, other: Literal) -> Rows:
    """Rows whose cell matches one of two values."""
    return column.matching(one) | column.matching(other)


@row_filter
def greater(column: Ordered, bound: Bound) -> Rows:
    """Rows above the bound, or later than it."""
    index, key = column.ordering(bound)
    return index.above(key)


@row_filter
def less(column: Ordered, bound: Bound) -> Rows:
    """Rows below the bound, or earlier than it."""
    index, key = column.ordering(bound)
    return index.below(key)


@row_filter
def at_least(column: Ordered, bound: Bound) -> Rows:
    """Rows at or above the bound."""
    index, key = column.ordering(bound)
    return index.above(key, inclusive=True)


@row_filter
def at_most(column: Ordered, bound: Bound) -> Rows:
    """Rows at or below the bound."""
    index, key = column.ordering(bound)
    return index.below(key, inclusive=True)


@selection
def blank(rows: Rows, column: Column) -> Rows:
    """Rows whose cell is empty, or a placeholder such as a dash."""
    return rows & column.blanks


@selection
def filled(rows: Rows, column: Column) -> Rows:
    """Rows whose cell is not blank."""
    return rows & ~column.blanks


@selection
def argmax(rows: Rows, column: Ordered) -> Rows:
    """Rows holding the largest value. Ties all stay; empty cells never win."""
    keys = _keys(rows, column)
    return rows & column.by_key[max(keys)] if keys else 0


@selection
def argmin(rows: Rows, column: Ordered) -> Rows:
    """Rows holding the smallest value."""
    keys = _keys(rows, column)
    return rows & column.by_key[min(keys)] if keys else 0


@selection
def first(rows: Rows, table: Table) -> Rows:
    """The top row."""
    return rows & -rows


@selection
def last(rows: Rows, table: Table) -> Rows:
    """The bottom row."""
    return 1 << rows.bit_length() >> 1


@selection
def ends(rows: Rows, table: Table) -> Rows:
    """The top row and the bottom row."""
    return rows & -rows | 1 << rows.bit_length() >> 1


@selection
def next_(rows: Rows, table: Table) -> Rows:
    """The table's row just after each row."""
    return rows << 1 & table.body


@selection
def previous(rows: Rows, table: Table) -> Rows:
    """The table's row just before each row."""
    return rows >> 1


@selection
def above(rows: Rows, table: Table) -> Rows:
    """The table's rows before all of these."""
    return (rows & -rows) - 1 if rows else 0


@selection
def below(rows: Rows, table: Table) -> Rows:
    """The table's rows after all of these."""
    return table.body & -(1 << rows.bit_length()) if rows else 0


@selection
def same_as(rows: Rows, column: Column) -> Rows:
    """The table's other rows that share a value with one of these."""
    return column.by_value.any_of(set(_values(rows, column))) & column.body & ~rows


@selection
def more_than(rows: Rows, column: Ordered) -> Rows:
    """The table's rows with a larger value than all of these."""
    keys = _keys(rows, column)
    return column.by_key.above(max(keys)) & column.body if keys else 0


@selection
def less_than(rows: Rows, column: Ordered) -> Rows:
    """The table's rows with a smaller value than all of these."""
    keys = _keys(rows, column)
    return column.by_key.below(min(keys)) & column.body if keys else 0


@selection
def total_row(rows: Rows, table: Table) -> Rows:
    """The table's total row, which no other operator reaches."""
    return table.total


@output
def select(rows: Rows, column: Column) -> Denotation:
    """The cells."""
    return tuple(pick(column.values, rows))


@output
def number(rows: Rows, column: Measured) -> Denotation:
    """The first number in each cell."""
    return tuple(pick(column.keys, rows))


@output
def year(rows: Rows, column: Dated) -> Denotation:
    """The year of each date."""
    return tuple(float(date.year) if date and date.year else None for date in pick(column.keys, rows))


@output
def most_common(rows: Rows, column: Column) -> Denotation:
    """The values that occur most often."""
    return _by_frequency(max, rows, column)


@output
def least_common(rows: Rows, column: Column) -> Denotation:
    """The values that occur least often."""
    return _by_frequency(min, rows, column)


@output
def count(rows: Rows, table: Table) -> Denotation:
    """The number of rows."""
    return (float(rows.bit_count()),)


@output
def count_distinct(rows: Rows, column: Column) -> Denotation:
    """The number of different values."""
    return (float(len(set(_values(rows, column)))),)


@output
def count_range(rows: Rows, column: Column) -> Denotation:
    """How many more rows the most common value has than the least common."""
    counts = Counter(_values(rows, column)).values()
    return (float(max(counts) - min(counts)) if counts else None,)


@output
def sum_(rows: Rows, column: Numeric) -> Denotation:
    """The sum of the numbers."""
    amounts = pick(column.amounts, rows & column.by_key.keyed)
    return (tidy(fsum(amounts)) if amounts else None,)


@output
def average(rows: Rows, column: Numeric) -> Denotation:
    """The mean of the numbers."""
    amounts = pick(column.amounts, rows & column.by_key.keyed)
    return (tidy(fsum(amounts) / len(amounts)) if amounts else None,)


@output
def max_(rows: Rows, column: Numeric) -> Denotation:
    """The largest number."""
    return (max(_keys(rows, column), default=None),)


@output
def min_(rows: Rows, column: Numeric) -> Denotation:
    """The smallest number."""
    return (min(_keys(rows, column), default=None),)


@output
def range_(rows: Rows, column: Numeric) -> Denotation:
    """The largest number less the smallest: on two rows, their difference."""
    keys = _keys(rows, column)
    return (tidy(max(keys) - min(keys)) if keys else None,)


def _keys(rows: Rows, column: Column) -> list[Any]:
    return pick(column.keys, rows & column.by_key.keyed)


def _values(rows: Rows, column: Column) -> list[Value]:
    return pick(column.values, rows & column.by_value.keyed)


def _by_frequency(extreme: Callable[..., int], rows: Rows, column: Column) -> Denotation:
    counts = Counter(_values(rows, column))
    wanted = extreme(counts.values(), default=0)
    return tuple(value for value, n in counts.items() if n == wanted)
