"""Each cell's number. The grammar reads one cell of each shape, and Arrow takes the others' digits."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from executors.files.columns.clocks import on_the_hour
from executors.files.columns.raw import RawColumn
from executors.files.columns.units import Measure
from executors.tables.cells import Cells
from executors.values.amounts import Form, read_amount
from executors.values.numbers import FLOAT_DIGITS, MAX_DIGITS, WIDE, Exact, as_decimal, as_number, denoise

_FLOAT = re.compile(r"-?[0-9](?:\.[0-9]{1,16})?[eE][-+]?[0-9]{1,2}")
"""As programs print one."""
_UNEVEN = re.compile(r"\d[:/]\d|\d ?[ap]\.?m|\de[-+]?\d|[^\W\d]\d$", re.IGNORECASE)
"""In such a shape, one cell may be a number though another is not: 1:59 and 1:99."""


class _Way(IntEnum):
    """How the cells of one shape are read. Only GRAMMAR goes cell by cell."""

    NONE = 0
    DIGITS = 1
    MINUS_DIGITS = 2
    FLOAT = 3
    CLOCK = 4
    GRAMMAR = 5


class Shape(NamedTuple):
    code: int
    example: str
    judged: int
    """How many of the body's different cells have it."""


class Numbers(NamedTuple):
    floats: NDArray[np.float64]
    """For each distinct cell; NaN if it has none."""
    exact: dict[int, float]
    """Those that a float cannot hold."""
    places: int | None
    digits: int


def shapes_of(raw: RawColumn) -> list[Shape]:
    codes, (filled,) = raw.cells.shapes.codes, raw.filled.nonzero()
    shapes, firsts = np.unique(codes[filled], return_index=True)
    counts = np.bincount(codes[raw.judged], minlength=len(codes))[shapes]
    return list(map(Shape, shapes.tolist(), raw.cells.texts(filled[firsts]), counts.tolist()))


def read_numbers(cells: Cells, shapes: Sequence[Shape], measure: Measure, mark: str) -> Numbers:
    ways = np.zeros(len(cells.distinct), np.int8)
    for code, example, _ in shapes:
        ways[code] = _way_to_read(example, measure, mark)
    ways, floats = ways[cells.shapes.codes], np.full(len(cells.distinct), np.nan)
    floats[ways == _Way.FLOAT] = cells.distinct.filter(ways == _Way.FLOAT).cast(pa.float64())
    floats[ways == _Way.CLOCK] = _clocks(cells.distinct.filter(ways == _Way.CLOCK), measure)

    decimals: dict[int, Decimal] = {}
    for way, sign in ((_Way.DIGITS, ""), (_Way.MINUS_DIGITS, "-")):
        (positions,) = (ways == way).nonzero()
        digits = pc.replace_substring_regex(cells.distinct.take(positions), f"[^0-9{mark}]+", "")
        digits = digits if mark == "." else pc.replace_substring(digits, ",", ".")
        sizes = np.asarray(digits.cast(pa.float64()))
        floats[positions], long = -sizes + 0.0 if sign else sizes, _too_long(digits, sizes)
        decimals |= {
            int(i): Decimal(sign + text) for i, text in zip(positions[long], digits.take(long).to_pylist(), strict=True)
        }

    (positions,), is_rounded = (ways == _Way.GRAMMAR).nonzero(), False
    for position, text in zip(positions.tolist(), cells.texts(positions), strict=True):
        amount = read_amount(text, mark)
        fraction = amount and measure.number(amount)
        if fraction is not None and (not fraction or 1e-307 < abs(fraction) < 1e308):
            decimal = WIDE.divide(Decimal(fraction.numerator), Decimal(fraction.denominator))
            if decimal == fraction and abs(decimal) < 1e99:
                decimals[position] = decimal
            else:
                floats[position], is_rounded = denoise(float(fraction)), True

    numbers = dict(zip(decimals, map(as_number, decimals.values()), strict=True))
    floats[list(numbers)] = list(numbers.values())
    exact = {position: number for position, number in numbers.items() if isinstance(number, Exact)}
    return Numbers(floats, dict(exact), *((None, 0) if is_rounded else _precision(floats, exact)))


def _way_to_read(example: str, measure: Measure, mark: str) -> _Way:
    amount = read_amount(example, mark)
    number = amount and measure.number(amount)
    if not amount or number is None:
        return _Way.GRAMMAR if _UNEVEN.search(example) else _Way.NONE
    if amount.form is Form.CLOCK and example.count(":") == 2 and measure.is_clock and "-" not in example:
        return _Way.CLOCK
    if number != amount.terms[0][0]:
        return _Way.GRAMMAR
    if mark == "." and _FLOAT.fullmatch(example):
        return _Way.FLOAT
    if amount.form in (Form.PLAIN, Form.CODE) and abs(number) == _digits_of(example, mark):
        return _Way.MINUS_DIGITS if number < 0 else _Way.DIGITS
    return _Way.GRAMMAR


def _clocks(texts: pa.Array, measure: Measure) -> NDArray[np.float64]:
    hours, past = on_the_hour(texts)
    amounts = map(read_amount, hours.distinct.to_pylist())
    seconds = np.array([amount and measure.number(amount) for amount in amounts], float)
    return np.asarray(np.round(seconds[hours.codes] + past, 9))


def _digits_of(text: str, mark: str) -> Fraction | None:
    digits = re.sub(f"[^0-9{mark}]", "", text).replace(",", ".")
    has_others = "[" in text or not all(character.isascii() for character in text if character.isdigit())
    return Fraction(digits) if re.fullmatch(r"\d*\.?\d+", digits) and not has_others else None


def _too_long(digits: pa.Array, sizes: NDArray[np.float64]) -> NDArray[np.int64]:
    """The places of the figures that have more digits than their floats keep."""
    (long,) = np.asarray(pc.greater(pc.binary_length(pc.utf8_ltrim(digits, "0.")), FLOAT_DIGITS)).nonzero()
    return np.compress(pc.not_equal(pa.array(sizes[long]).cast(pa.string()), digits.take(long)), long)


def _precision(floats: NDArray[np.float64], exact: Mapping[int, float]) -> tuple[int | None, int]:
    """The decimal places and the digits that hold every number. None if they are floats, or too wide for SQL."""
    rest = np.delete(floats, list(exact))
    rest, places = rest[~np.isnan(rest)], 0
    whole_digits = as_decimal(max([float(np.abs(rest).max(initial=1)), *map(abs, exact.values())])).adjusted() + 1
    if whole_digits > MAX_DIGITS:
        return None, 0
    for tried in range(10):
        fits = (np.abs(rest) < 10.0 ** (FLOAT_DIGITS - tried)) & (np.round(rest, tried) == rest)
        rest, places = rest[~fits], tried if fits.any() else places
    for number in chain(exact.values(), map(float, rest)):
        _, digits, exponent = as_decimal(number).normalize(WIDE).as_tuple()
        places = max(places, -int(exponent))
        is_binary_noise = not exact and len(digits) > FLOAT_DIGITS and -int(exponent) > 4
        if is_binary_noise or whole_digits + places > MAX_DIGITS:
            return None, 0
    return places, whole_digits + places
