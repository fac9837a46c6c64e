"""Filters: the rows that pass a test on one column."""

from executors.language.declaration import Ordered, row_filter
from executors.language.operators.shared import LESS, MORE, NOT
from executors.tables.column import Column
from executors.tables.rows import Rows
from executors.values.types import Bound, Literal


@row_filter(words="keep the rows where {0} {1:is}")
def equals(column: Column, value: Literal) -> Rows:
    """Rows whose cell matches the value."""
    return column.matching(value)


@row_filter(words="drop the rows where {0} {1:is}", cues=NOT, negates=True)
def differs(column: Column, value: Literal) -> Rows:
    """Rows whose cell does not match the value, empty cells included."""
    return ~column.matching(value)


@row_filter(
    words="keep the rows where {0} {1:is} or {2:is}",
    cues="or and between than both combined versus vs compared after before either nor from",
)
def either(column: Column, one: Literal, other: Literal) -> Rows:
    """Rows whose cell matches one of two values."""
    return column.matching(one) | column.matching(other)


@row_filter(words="keep the rows where {0} is {1:above}", cues=f"{MORE} any not")
def greater(column: Ordered, bound: Bound) -> Rows:
    """Rows above the bound, or later than it."""
    index, key = column.ordering(bound)
    return index.above(key)


@row_filter(words="keep the rows where {0} is {1:below}", cues=f"{LESS} not")
def less(column: Ordered, bound: Bound) -> Rows:
    """Rows below the bound, or earlier than it."""
    index, key = column.ordering(bound)
    return index.below(key)


@row_filter(
    words="keep the rows where {0} is {1} or {1:more}",
    cues="least more since between from above over after higher greater better later up minimum through",
)
def at_least(column: Ordered, bound: Bound) -> Rows:
    """Rows at or above the bound."""
    index, key = column.ordering(bound)
    return index.above(key, inclusive=True)


@row_filter(
    words="keep the rows where {0} is {1} or {1:less}",
    cues="most top less fewer between under below until within through lower better up by from",
)
def at_most(column: Ordered, bound: Bound) -> Rows:
    """Rows at or below the bound."""
    index, key = column.ordering(bound)
    return index.below(key, inclusive=True)


@row_filter(words="keep the rows where {0} is from {1} to {2}", cues="between from through to - – -s")
def between(column: Ordered, low: Bound, high: Bound) -> Rows:
    """Rows from one bound to the other, both included."""
    rows: Rows = at_least(column, low) & at_most(column, high)
    return rows
