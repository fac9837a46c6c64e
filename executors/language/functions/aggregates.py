"""Aggregates: a value for each group of rows. They skip empty cells, and give an empty cell if nothing is left."""

import math
import statistics
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from executors.errors import ProgramError
from executors.language.arithmetic import add_up, is_exact, mean
from executors.language.declaration import Numeric
from executors.language.expression import Form, Passing, function
from executors.tables.column import Column, Kind
from executors.tables.derived import Computed, Gathered, numbers, order_of
from executors.tables.rows import pick
from executors.values.numbers import denoise

Groups: TypeAlias = Sequence[Sequence[int]]


@function(Form.AGGREGATE, "the number of rows")
def count(groups: Groups) -> Column:
    """The number of rows."""
    return numbers([float(len(group)) for group in groups], 0)


@function(Form.AGGREGATE, "the number of rows where {0}")
def count_if(groups: Groups, condition: Passing) -> Column:
    """The number of rows that pass."""
    passed = set(pick(range(condition.bit_length()), condition))
    return numbers([float(len(passed.intersection(group))) for group in groups], 0)


@function(Form.AGGREGATE, "the percentage of rows where {0}")
def share(groups: Groups, condition: Passing) -> Column:
    """The rows that pass, as a percentage of the group's."""
    pairs = zip(count_if.run(groups, condition).keys, groups, strict=True)
    return numbers([denoise(100 * passed / len(group)) if group else None for passed, group in pairs])


@function(Form.AGGREGATE, "the number of different values of {0}")
def count_distinct(groups: Groups, column: Column) -> Column:
    """The number of different values."""
    return numbers([float(len(set(values))) for values in _filled(column.values, groups)], 0)


@function(Form.AGGREGATE, "the total of {0}")
def sum_(groups: Groups, column: Numeric) -> Column:
    """The sum."""
    tidy = (lambda total: total) if is_exact(column) else denoise
    return _each(lambda keys: tidy(add_up(keys, column)), groups, column, column.places)


@function(Form.AGGREGATE, "the average of {0}")
def average(groups: Groups, column: Numeric) -> Column:
    """The mean."""
    return _each(lambda keys: mean(keys, column), groups, column)


@function(Form.AGGREGATE, "the lowest {0}")
def min_(groups: Groups, column: Column) -> Column:
    """The smallest number, the earliest date as its cell spells it, or the first text in order."""
    return _extreme(min, groups, column)


@function(Form.AGGREGATE, "the highest {0}")
def max_(groups: Groups, column: Column) -> Column:
    """The largest number, the latest date as its cell spells it, or the last text in order."""
    return _extreme(max, groups, column)


@function(Form.AGGREGATE, "the median of {0}")
def median(groups: Groups, column: Numeric) -> Column:
    """The middle number, or the mean of the middle two."""
    return _each(lambda keys: _quantile(keys, 0.5), groups, column)


@function(Form.AGGREGATE, "percentile {1} of {0}")
def percentile(groups: Groups, column: Numeric, rank: float) -> Column:
    """The number below which `rank` percent of them lie. It is interpolated between its two neighbours."""
    if not 0 <= rank <= 100:
        raise ProgramError(f"a percentile is from 0 to 100, not {rank:g}")
    return _each(lambda keys: _quantile(keys, rank / 100), groups, column)


@function(Form.AGGREGATE, "the standard deviation of {0}")
def deviation(groups: Groups, column: Numeric) -> Column:
    """The sample's standard deviation. It needs two numbers."""
    return _each(lambda keys: denoise(statistics.stdev(map(float, keys))) if keys[1:] else None, groups, column)


@function(Form.AGGREGATE, "the correlation of {0} and {1}")
def correlation(groups: Groups, one: Numeric, other: Numeric) -> Column:
    """Pearson's, over the rows that have both numbers. Each of the two must vary."""

    def of(pairs: list[tuple[float, float]]) -> float | None:
        xs, ys = [float(x) for x, _ in pairs], [float(y) for _, y in pairs]
        return denoise(statistics.correlation(xs, ys)) if len(set(xs)) > 1 and len(set(ys)) > 1 else None

    both = [None if None in pair else pair for pair in zip(one.keys, other.keys, strict=True)]
    return numbers(list(map(of, _filled(both, groups))))


def _filled(items: Sequence[Any], groups: Groups) -> list[list[Any]]:
    return [[item for item in map(items.__getitem__, group) if item is not None] for group in groups]


def _each(reduce: Callable[[list[Any]], Any], groups: Groups, column: Column, places: int | None = None) -> Column:
    figures = [reduce(keys) if keys else None for keys in _filled(column.keys, groups)]
    return numbers(figures, places, is_clock=column.is_clock)


def _extreme(extreme: Callable[..., Any], groups: Groups, column: Column) -> Column:
    if column.kind is Kind.DATE:
        dated = ([i for i in group if column.keys[i] is not None] for group in groups)
        return Gathered(
            column, [extreme(rows, key=lambda i: (column.keys[i], column.values[i]), default=None) for rows in dated]
        )
    found = [extreme(keys, default=None) for keys in _filled(order_of(column), groups)]
    return (
        Computed(Kind.TEXT, found)
        if column.kind is Kind.TEXT
        else numbers(found, column.places, is_clock=column.is_clock)
    )


def _quantile(keys: list[float], fraction: float) -> float:
    keys, place = sorted(keys), fraction * (len(keys) - 1)
    low, high = float(keys[math.floor(place)]), float(keys[math.ceil(place)])
    return denoise(low + (high - low) * (place - math.floor(place)))
