"""Arithmetic, and other values for each row. An empty cell gives an empty cell, as does dividing by zero."""

import math
import operator
from collections.abc import Callable
from decimal import Decimal

from executors.errors import ProgramError
from executors.language.declaration import Numeric
from executors.language.expression import Form, Passing, Unevaluated, depth_of, function
from executors.language.frames import Frame, Grouped
from executors.tables.column import Column
from executors.tables.derived import Gathered, numbers
from executors.tables.rows import pick
from executors.values.numbers import WIDE, as_decimal, as_number, denoise


@function(Form.SCALAR, "({0} plus {1})")
def plus(one: Numeric, other: Numeric) -> Column:
    """The sum of two numbers."""
    return _arithmetic(operator.add, WIDE.add, max, one, other)


@function(Form.SCALAR, "({0} minus {1})")
def minus(one: Numeric, other: Numeric) -> Column:
    """The first less the second. On two aggregates, it is the change between them."""
    return _arithmetic(operator.sub, WIDE.subtract, max, one, other)


@function(Form.SCALAR, "({0} times {1})")
def times(one: Numeric, other: Numeric) -> Column:
    """The product."""
    return _arithmetic(operator.mul, WIDE.multiply, operator.add, one, other)


@function(Form.SCALAR, "({0} divided by {1})")
def divide(one: Numeric, other: Numeric) -> Column:
    """The ratio."""
    return numbers(_pairwise(lambda a, b: _finite(a / b) if b else None, one, other))


@function(Form.SCALAR, "{0} as a percentage of {1}")
def percent_of(part: Numeric, whole: Numeric) -> Column:
    """A hundred times the ratio."""
    return numbers(_pairwise(lambda a, b: _finite(100 * a / b) if b else None, part, whole))


@function(Form.SCALAR, "the change in percent from {0} to {1}")
def percent_change(before: Numeric, after: Numeric) -> Column:
    """The change, as a percentage of the size of the first. A rise is positive, even from below zero."""
    return numbers(_pairwise(lambda a, b: _finite(100 * (b - a) / abs(a)) if a else None, before, after))


@function(Form.SCALAR, "the size of {0}")
def absolute(column: Numeric) -> Column:
    """The number without its sign."""
    return numbers([key and abs(key) for key in column.keys], column.places, is_clock=column.is_clock)


@function(Form.SCALAR, "{0} where {1}")
def only(column: Column, condition: Passing) -> Column:
    """The cell in the rows that pass, and an empty one in the others. It narrows an aggregate to some rows."""
    size = len(column.keys)
    passed = set(pick(range(size), condition))
    return Gathered(column, [i if i in passed else None for i in range(size)])


@function(Form.SCALAR, "{0}, counted once for each row")
def per_row(frame: Frame, expression: Unevaluated) -> Column:
    """A column from across a key, which may be added up although the join repeats it."""
    return Gathered(frame.column(expression), range(frame.size))


@function(Form.SCALAR, "{0} over all rows")
def overall(frame: Frame, aggregate: Unevaluated) -> Column:
    """An aggregate of all the frame's rows, whatever filters have been applied to them. Each row gets it."""
    if not depth_of(aggregate):
        raise ProgramError("overall takes an aggregate, such as average(…)")
    return Gathered(Grouped(frame, frame.body, ()).column(aggregate), [0] * frame.size)


def _arithmetic(
    rough: Callable[[float, float], float],
    exact: Callable[[Decimal, Decimal], Decimal],
    places: Callable[[int, int], int],
    one: Column,
    other: Column,
) -> Column:
    """Exact if both sides are. Times stay times when they are added or subtracted."""
    is_clock = one.is_clock and other.is_clock and places is max
    if one.places is None or other.places is None:
        return numbers(_pairwise(lambda a, b: _finite(rough(a, b)), one, other), is_clock=is_clock)
    results = _pairwise(lambda a, b: as_number(exact(as_decimal(a), as_decimal(b))), one, other)
    return numbers(results, places(one.places, other.places), is_clock=is_clock)


def _pairwise(combine: Callable[[float, float], float | None], one: Column, other: Column) -> list[float | None]:
    return [None if a is None or b is None else combine(a, b) for a, b in zip(one.keys, other.keys, strict=True)]


def _finite(number: float) -> float:
    """An empty cell in its place would drop out of a sum unnoticed."""
    if not math.isfinite(number):
        raise ProgramError("this arithmetic gives a number that is too large to hold")
    return denoise(number) + 0.0  # Adding zero turns -0 into 0.
