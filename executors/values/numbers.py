"""Exact arithmetic. A number is a float that stands for its shortest decimal, or an `Exact` if no float does."""

import math
from collections.abc import Sequence
from decimal import Context, Decimal
from functools import reduce
from typing import Any

WIDE = Context(prec=200, traps=[])
"""Wide enough that sums of cells never round."""
MAX_DIGITS = 38
"""Of a decimal in SQL."""
FLOAT_DIGITS = 15
"""A float keeps any decimal of this many digits."""


class Exact(float):
    """A number with more digits than a float holds. It compares and prints with all of them."""

    __slots__ = ("decimal",)
    decimal: Decimal

    def __new__(cls, decimal: Decimal) -> "Exact":
        number = super().__new__(cls, decimal)
        number.decimal = decimal
        return number

    def __reduce__(self) -> tuple[Any, ...]:
        return Exact, (self.decimal,)

    def __repr__(self) -> str:
        return f"{self.decimal.normalize(WIDE):f}"

    def __hash__(self) -> int:
        return hash(float(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, float | int) and self.decimal == as_decimal(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: float) -> bool:
        return self.decimal < as_decimal(other)

    def __le__(self, other: float) -> bool:
        return self.decimal <= as_decimal(other)

    def __gt__(self, other: float) -> bool:
        return self.decimal > as_decimal(other)

    def __ge__(self, other: float) -> bool:
        return self.decimal >= as_decimal(other)

    def __neg__(self) -> "Exact":
        return Exact(self.decimal.copy_negate())

    def __abs__(self) -> "Exact":
        return Exact(self.decimal.copy_abs())


def as_decimal(number: float) -> Decimal:
    if isinstance(number, Exact):
        return number.decimal
    return Decimal(number) if isinstance(number, int) else Decimal(float.__repr__(number))


def as_number(decimal: Decimal) -> float:
    """From 1e16 up it is always `Exact`, since a float would print with an exponent."""
    number = float(decimal)
    return number + 0.0 if abs(number) < 1e16 and as_decimal(number) == decimal else Exact(decimal)


def add_exactly(numbers: Sequence[float], places: int) -> float:
    """The sum of numbers that have at most this many decimal places."""
    if sum(map(abs, numbers)) < 10.0 ** (FLOAT_DIGITS - places):
        return round(math.fsum(numbers), places) + 0.0  # All their errors together are below half of the last place.
    return as_number(reduce(WIDE.add, map(as_decimal, numbers)))


def denoise(number: float) -> float:
    """Drop the noise that binary arithmetic leaves in decimal results."""
    return number if number.is_integer() else float(f"{number:.13g}")
