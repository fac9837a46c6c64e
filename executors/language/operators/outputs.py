"""Outputs that give cells, one number, or a word."""

from collections.abc import Callable
from typing import Any

from executors.language.arithmetic import PLACES, add_up, is_exact, mean
from executors.language.declaration import Cells, Number, Numeric, Words, output
from executors.language.operators.shared import DIFFERENCE, EXTREME, MEASURES, PERIODS, SCORES, has_repeats
from executors.tables.column import Column
from executors.tables.derived import printable
from executors.tables.parts import Part
from executors.tables.rows import Rows, pick
from executors.tables.table import Table
from executors.values.numbers import denoise
from executors.values.types import Denotation, Duration


def _has_series(table: Table) -> bool:
    return bool(table.series)


@output(words="give {0}", min_rows=0, parts=(*MEASURES, *PERIODS, Part.NUMBER, Part.FIRST, Part.LAST, Part.ITEMS))
def select(rows: Rows, column: Column) -> Cells:
    """The cells."""
    return tuple(pick(printable(column), rows))


@output(words="count the rows", min_rows=0, counts=True)
def count(rows: Rows, table: Table) -> Number:
    """The number of rows."""
    return (float(rows.bit_count()),)


@output(
    words="count the different values of {0}",
    cues="different distinct unique separate various kinds types",
    cued_by_header=True,
    suits=has_repeats,
    parts=(*PERIODS, Part.LAST),
    counts=True,
)
def count_distinct(rows: Rows, column: Column) -> Number:
    """The number of different values."""
    return (float(len(set(column.values_at(rows)))),)


@output(words="give their percentage of all rows", cues="percent percentage % proportion share fraction", min_rows=1)
def percent(rows: Rows, table: Table) -> Number:
    """These rows as a percentage of the table's rows."""
    return (denoise(100 * rows.bit_count() / table.body.bit_count()) if table.body else None,)


@output(
    words="add up {0}",
    cues="total combined sum altogether together all overall many much number amount long",
    parts=SCORES,
    keeps_unit=True,
)
def sum_(rows: Rows, column: Numeric) -> Number:
    """The sum of the numbers."""
    return _figure(_sum(rows, column), column, exact=is_exact(column))


@output(words="average {0}", cues="average mean avg", previewed=False, keeps_unit=True)
def average(rows: Rows, column: Numeric) -> Number:
    """The mean of the numbers."""
    amounts = pick(column.amounts, rows & column.by_key.keyed)
    return _figure(mean(amounts, column) if amounts else None, column, exact=True)


@output(
    words="give the highest {0}",
    cues="most top max maximum peak best -est",
    previewed=False,
    keeps_unit=True,
    exact=True,
)
def max_(rows: Rows, column: Numeric) -> Number:
    """The largest number."""
    return _figure(max(column.keys_at(rows), default=None), column, exact=True)


@output(
    words="give the lowest {0}",
    cues="least bottom min minimum best top -est",
    previewed=False,
    keeps_unit=True,
    exact=True,
)
def min_(rows: Rows, column: Numeric) -> Number:
    """The smallest number."""
    return _figure(min(column.keys_at(rows), default=None), column, exact=True)


@output(
    words="subtract the lowest {0} from the highest",
    cues=DIFFERENCE,
    parts=(Part.YEAR, Part.DAY),
    keeps_unit=True,
    needs_two_figures=True,
)
def range_(rows: Rows, column: Numeric) -> Number:
    """The largest number less the smallest: on two rows, their difference."""
    keys = column.keys_at(rows)
    return _figure(add_up([max(keys), -min(keys)], column) if keys else None, column, exact=is_exact(column))


@output(
    words="divide the highest {0} by the lowest", cues="ratio times factor", previewed=False, needs_two_figures=True
)
def ratio(rows: Rows, column: Numeric) -> Number:
    """The largest number divided by the smallest."""
    keys = column.keys_at(rows)
    return (_divide(max(keys), min(keys)) if keys else None,)


@output(
    words="give their percentage of all {0}",
    cues="percent percentage % proportion share fraction",
    min_rows=1,
    previewed=False,
    reads_every_row=True,
)
def share(rows: Rows, column: Numeric) -> Number:
    """These rows' sum as a percentage of the whole column's."""
    part = _sum(rows, column)
    return (None if part is None else _divide(100 * part, _sum(column.body, column)),)


@output(words="add up {0} and {1}", cues="total combined sum and together both plus or", min_rows=1, keeps_unit=True)
def combined(rows: Rows, column: Numeric, other: Numeric) -> Number:
    """The sum of two columns."""
    one, two = _sum(rows, column), _sum(rows, other)
    total = None if one is None or two is None else add_up([one, two], column, other)
    return _figure(total, column, exact=is_exact(column, other))


@output(
    words="give the gap between {0} and {1}",
    cues="difference more less fewer than increase decrease change gap",
    min_rows=1,
    keeps_unit=True,
)
def difference(rows: Rows, column: Numeric, other: Numeric) -> Number:
    """How far apart two columns' sums are."""
    one, two = _sum(rows, column), _sum(rows, other)
    gap = None if one is None or two is None else abs(add_up([one, -two], column, other))
    return _figure(gap, column, exact=is_exact(column, other))


@output(
    words="say {0} if any row is left, and otherwise {1}",
    cues="or / ^is ^are ^was ^were ^do ^does ^did ^has ^have ^had ^can ^will",
    min_rows=0,
)
def whether(rows: Rows, table: Table, then: str, otherwise: str) -> Words:
    """One word if any row is left, and the other if none is."""
    return (then if rows else otherwise,)


@output(words="name the larger of {0} and {1}", cues="or", min_rows=1)
def larger_column(rows: Rows, column: Numeric, other: Numeric) -> Words:
    """The header of whichever column has the larger sum."""
    return _extreme_headers(rows, (column, other), max)


@output(words="name the smaller of {0} and {1}", cues="or", min_rows=1)
def smaller_column(rows: Rows, column: Numeric, other: Numeric) -> Words:
    """The header of whichever column has the smaller sum."""
    return _extreme_headers(rows, (column, other), min)


@output(words="name the column with the largest figure", cues=EXTREME, min_rows=1, suits=_has_series, previewed=False)
def largest_column(rows: Rows, table: Table) -> Words:
    """For headers down the side: the header of the figures' column with the largest sum."""
    return _extreme_headers(rows, table.series, max)


@output(words="name the column with the smallest figure", cues=EXTREME, min_rows=1, suits=_has_series, previewed=False)
def smallest_column(rows: Rows, table: Table) -> Words:
    """The header of the figures' column with the smallest sum."""
    return _extreme_headers(rows, table.series, min)


def _sum(rows: Rows, column: Column) -> float | None:
    amounts = pick(column.amounts, rows & column.by_key.keyed)
    return add_up(amounts, column) if amounts else None


def _divide(number: float | None, divisor: float | None) -> float | None:
    return denoise(number / divisor) if number is not None and divisor else None


def _figure(number: float | None, column: Column, *, exact: bool = False) -> Denotation:
    if number is not None and not exact:
        number = denoise(number)
    return (Duration(number) if number is not None and column.is_clock else number,)


def _extreme_headers(rows: Rows, columns: tuple[Column, ...], extreme: Callable[..., Any]) -> Denotation:
    totals = {column.name: total for column in columns if (total := _sum(rows, column)) is not None}
    sums = totals if is_exact(*columns) else {name: round(total, PLACES) for name, total in totals.items()}
    best = extreme(sums.values(), default=None)
    return tuple(name for name, total in sums.items() if total == best)
