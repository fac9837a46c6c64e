"""Sums and means, as SQL computes them: exactly on decimals, and in floating point on the rest."""

from functools import reduce
from operator import add

from executors.tables.column import Column
from executors.values.numbers import WIDE, add_exactly, as_decimal, as_number, denoise

PLACES = 6
"""Means, and sums of floats, tie if they agree to this many decimal places."""


def is_exact(*columns: Column) -> bool:
    return all(column.places is not None for column in columns)


def add_up(numbers: list[float], *columns: Column) -> float:
    """Floats go from left to right, as in SQL. A better sum would disagree with it where large numbers cancel."""
    if is_exact(*columns):
        return add_exactly(numbers, max(column.places or 0 for column in columns))
    return reduce(add, numbers) + 0.0


def mean(numbers: list[float], column: Column) -> float:
    """To 13 digits, or to all of them if the numbers are exact and their mean soon ends."""
    total = add_up(numbers, column)
    if column.places is not None:
        quotient = WIDE.divide(as_decimal(total), len(numbers))
        if not WIDE.remainder(quotient.scaleb(column.places + 3, WIDE), 1):
            return as_number(quotient)
    return denoise(total / len(numbers))
