"""Filters: the rows that pass a test on one column."""

from executors.column import Column
from executors.operators.declaration import Ordered, row_filter
from executors.rows import Rows
from executors.values import Bound, Literal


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


@row_filter
def between(column: Ordered, low: Bound, high: Bound) -> Rows:
    """Rows from one bound to the other, both included."""
    return at_least(column, low) & at_most(column, high)
