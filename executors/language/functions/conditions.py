"""Conditions beyond the filters, each of which is a condition too. An empty cell passes only where it says so."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from executors.errors import ProgramError
from executors.language.declaration import Ordered
from executors.language.expression import Form, Passing, UnevaluatedCondition, function
from executors.language.frames import Frame, Scan, check_comparable
from executors.tables.column import NUMERIC, Column, Kind
from executors.tables.derived import order_of
from executors.tables.rows import Rows, bitset, pick
from executors.values.types import Bound, Date, Literal

COMPARISONS: dict[str, tuple[Callable[[Any, Any], bool], str]] = {
    "=": (operator.eq, "equals"),
    "!=": (operator.ne, "differs from"),
    "<": (operator.lt, "is below"),
    "<=": (operator.le, "is at most"),
    ">": (operator.gt, "is above"),
    ">=": (operator.ge, "is at least"),
}
"""Each sign's test and its words."""


@function(Form.CONDITION, "({0}{more: or | or })")
def any_of(first: Passing, *others: Passing) -> Rows:
    """Rows that meet at least one of the conditions."""
    return reduce(operator.or_, others, first)


@function(Form.CONDITION, "({0}{more: and | and })")
def all_of(first: Passing, *others: Passing) -> Rows:
    """Rows that meet all of the conditions."""
    return reduce(operator.and_, others, first)


@function(Form.CONDITION, "{0} is one of {1}{more:, |, }")
def one_of(column: Column, first: Literal, *others: Literal) -> Rows:
    """Rows whose cell matches one of the values."""
    for value in others:
        check_comparable(column, value, "that list")
    return reduce(operator.or_, map(column.matching, others), column.matching(first))


@function(Form.CONDITION, "{0} is none of {1}{more:, |, }")
def none_of(column: Column, first: Literal, *others: Literal) -> Rows:
    """Rows whose cell matches none of the values, empty cells included."""
    rows: Rows = ~one_of.run(column, first, *others)
    return rows


@function(Form.CONDITION, "{0} is {1:below} or {2:above}")
def outside(column: Ordered, low: Bound, high: Bound) -> Rows:
    """Rows below one bound or above the other."""
    (lows, least), (highs, most) = column.ordering(low), column.ordering(high)
    return lows.below(least) | highs.above(most)


@function(Form.CONDITION, "{0} contains {1}")
def contains(column: Column, text: str) -> Rows:
    """Rows whose text holds these characters, in any case."""
    return _matching_text(str.__contains__, column, text)


@function(Form.CONDITION, "{0} starts with {1}")
def starts_with(column: Column, text: str) -> Rows:
    """Rows whose text begins with these characters, in any case."""
    return _matching_text(str.startswith, column, text)


@function(Form.CONDITION, "{0} ends with {1}")
def ends_with(column: Column, text: str) -> Rows:
    """Rows whose text ends with these characters, in any case."""
    return _matching_text(str.endswith, column, text)


@function(Form.CONDITION, "{0} is empty")
def is_empty(column: Column) -> Rows:
    """Rows with no value at all. A placeholder such as a dash is a value."""
    return column.by_value[None]


@function(Form.CONDITION, "{0} is not empty")
def is_filled(column: Column) -> Rows:
    """Rows with a value. On a column across a key, it keeps the rows that have a row there."""
    return column.by_value.keyed


@function(Form.CONDITION, "{0} {1:sign} {2}")
def compare(one: Column, sign: str, other: Column) -> Rows:
    """Rows where one expression is =, !=, <, <=, > or >= another. A date without a time is at midnight."""
    if sign not in COMPARISONS:
        raise ProgramError(f"compare takes one of {' '.join(COMPARISONS)}, not {sign!r}")
    if one.kind is not other.kind and not {one.kind, other.kind} <= NUMERIC:
        raise ProgramError(
            f"cannot compare {one.kind.name.lower()} {one.name} with {other.kind.name.lower()} {other.name}"
        )
    test, pairs = COMPARISONS[sign][0], zip(_comparable(one), _comparable(other), strict=True)
    passed = (i for i, (a, b) in enumerate(pairs) if a is not None and b is not None and test(a, b))
    return bitset(passed, len(one.keys))


@function(Form.CONDITION, "it has a row of {0:name}{more: where | and }")
def has(frame: Frame, children: str, *conditions: UnevaluatedCondition) -> Rows:
    """Rows to which a row of another table belongs, and one that meets all the conditions on that table."""
    if not isinstance(frame, Scan):
        raise ProgramError("has and has_no go before any grouping")
    path = frame.database.resolve_children(frame.name, children)
    child = Scan.of(frame.database, path[0].child)
    rows = reduce(operator.and_, map(child.passing, conditions), child.body)
    return bitset((parent for parent in pick(child.reached(path), rows) if parent is not None), frame.size)


@function(Form.CONDITION, "it has no row of {0:name}{more: where | and }")
def has_no(frame: Frame, children: str, *conditions: UnevaluatedCondition) -> Rows:
    """The rows that `has` leaves out."""
    rows: Rows = ~has.run(frame, children, *conditions)
    return rows


def _matching_text(test: Callable[[str, str], bool], column: Column, text: str) -> Rows:
    if column.kind is Kind.NUMBER:
        raise ProgramError(f"{column.name} holds numbers, and not text")
    wanted = text.lower()
    cells = (cell for cell in set(column.values) if isinstance(cell, str) and test(cell.lower(), wanted))
    return column.by_value.any_of(cells)


def _comparable(column: Column) -> list[Any]:
    return [(*key, 0.0) if isinstance(key, Date) else key for key in order_of(column)]
