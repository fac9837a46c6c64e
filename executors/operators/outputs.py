"""Outputs that give cells, one number, or a word."""

from functools import reduce
from operator import add

from executors.column import Column
from executors.operators.declaration import Cells, Number, Numeric, Words, output
from executors.rows import Rows, pick
from executors.table import Table
from executors.values import Denotation, Duration, tidy

PLACES = 6
"""Sums that agree to this many decimal places tie."""


@output
def select(rows: Rows, column: Column) -> Cells:
    """The cells."""
    return tuple(pick(column.values, rows))


@output
def count(rows: Rows, table: Table) -> Number:
    """The number of rows."""
    return (float(rows.bit_count()),)


@output
def count_distinct(rows: Rows, column: Column) -> Number:
    """The number of different values."""
    return (float(len(set(column.values_at(rows)))),)


@output
def percent(rows: Rows, table: Table) -> Number:
    """These rows as a percentage of the table's rows."""
    return (tidy(100 * rows.bit_count() / table.body.bit_count()) if table.body else None,)


@output
def sum_(rows: Rows, column: Numeric) -> Number:
    """The sum of the numbers."""
    return _figure(_sum(rows, column), column)


@output
def average(rows: Rows, column: Numeric) -> Number:
    """The mean of the numbers."""
    return _figure(_divide(_sum(rows, column), (rows & column.by_key.keyed).bit_count()), column)


@output
def max_(rows: Rows, column: Numeric) -> Number:
    """The largest number."""
    return _figure(max(column.keys_at(rows), default=None), column, exact=True)


@output
def min_(rows: Rows, column: Numeric) -> Number:
    """The smallest number."""
    return _figure(min(column.keys_at(rows), default=None), column, exact=True)


@output
def range_(rows: Rows, column: Numeric) -> Number:
    """The largest number less the smallest: on two rows, their difference."""
    keys = column.keys_at(rows)
    return _figure(max(keys) - min(keys) if keys else None, column)


@output
def ratio(rows: Rows, column: Numeric) -> Number:
    """The largest number divided by the smallest."""
    keys = column.keys_at(rows)
    return (_divide(max(keys), min(keys)) if keys else None,)


@output
def share(rows: Rows, column: Numeric) -> Number:
    """These rows' sum as a percentage of the whole column's."""
    part = _sum(rows, column)
    return (None if part is None else _divide(100 * part, _sum(column.body, column)),)


@output
def combined(rows: Rows, column: Numeric, other: Numeric) -> Number:
    """The sum of two columns."""
    one, two = _sum(rows, column), _sum(rows, other)
    return _figure(None if one is None or two is None else one + two, column)


@output
def difference(rows: Rows, column: Numeric, other: Numeric) -> Number:
    """How far apart two columns' sums are."""
    one, two = _sum(rows, column), _sum(rows, other)
    return _figure(None if one is None or two is None else abs(one - two), column)


@output
def whether(rows: Rows, table: Table, then: str, otherwise: str) -> Words:
    """One word if any row is left, and the other if none is."""
    return (then if rows else otherwise,)


@output
def larger_column(rows: Rows, column: Numeric, other: Numeric) -> Words:
    """The header of whichever column has the larger sum."""
    return _extreme_headers(rows, (column, other), 1)


@output
def smaller_column(rows: Rows, column: Numeric, other: Numeric) -> Words:
    """The header of whichever column has the smaller sum."""
    return _extreme_headers(rows, (column, other), -1)


@output
def largest_column(rows: Rows, table: Table) -> Words:
    """For headers down the side: the header of the figures' column with the largest sum."""
    return _extreme_headers(rows, table.series, 1)


@output
def smallest_column(rows: Rows, table: Table) -> Words:
    """The header of the figures' column with the smallest sum."""
    return _extreme_headers(rows, table.series, -1)


def add_up(numbers: list[float]) -> float:
    """From left to right, as SQL's SUM does. A more exact sum would disagree with it where large numbers cancel."""
    return reduce(add, numbers)


def _sum(rows: Rows, column: Column) -> float | None:
    amounts = pick(column.amounts, rows & column.by_key.keyed)
    return add_up(amounts) if amounts else None


def _divide(number: float | None, divisor: float | None) -> float | None:
    return tidy(number / divisor) if number is not None and divisor else None


def _figure(number: float | None, column: Column, *, exact: bool = False) -> Denotation:
    if number is not None and not exact:
        number = tidy(number)
    return (Duration(number) if number is not None and column.is_clock else number,)


def _extreme_headers(rows: Rows, columns: tuple[Column, ...], sign: int) -> Denotation:
    sums = {c.name: sign * round(total, PLACES) for c in columns if (total := _sum(rows, c)) is not None}
    best = max(sums.values(), default=None)
    return tuple(name for name, total in sums.items() if total == best)
