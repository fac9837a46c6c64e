"""Each cell's number. The grammar reads one cell of each shape, and Arrow takes the others' digits."""

import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from executors.files.columns.raw import RawColumn
from executors.files.columns.units import Measure
from executors.tables.cells import Cells
from executors.values.amounts import Form, read_amount
from executors.values.numbers import FLOAT_DIGITS, MAX_DIGITS, WIDE, Exact, as_decimal, as_number, denoise

_FLOAT = re.compile(r"-?[0-9](?:\.[0-9]{1,16})?[eE][-+]?[0-9]{1,2}")
"""As programs print one."""
_UNEVEN = re.compile(r"\d[:/]\d|\d ?[ap]\.?m|\de[-+]?\d", re.IGNORECASE)
"""In such a shape, one cell may be a number though another is not: 1:59 and 1:99."""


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
    signs, is_float, may_be_read = (np.zeros(len(cells.distinct), kind) for kind in (np.int8, bool, bool))
    for code, example, _ in shapes:
        amount = read_amount(example, mark)
        number = amount and measure.number(amount)
        may_be_read[code] = number is not None or bool(_UNEVEN.search(example) or re.search(r"[^\W\d]\d$", example))
        if amount and number == amount.terms[0][0]:
            is_float[code] = mark == "." and bool(_FLOAT.fullmatch(example))
            if amount.form in (Form.PLAIN, Form.CODE) and abs(number) == _digits_of(example, mark):
                signs[code] = -1 if number < 0 else 1
    signs, is_float, may_be_read = (flags[cells.shapes.codes] for flags in (signs, is_float, may_be_read))

    floats = np.full(len(cells.distinct), np.nan)
    floats[is_float] = cells.distinct.filter(is_float).cast(pa.float64())
    floats[signs != 0] = signs[signs != 0] * _sizes(cells.distinct.filter(signs != 0), mark) + 0.0
    (others,) = (may_be_read & np.isnan(floats)).nonzero()
    exact, is_rounded = dict[int, float](), False
    for position, text in zip(others.tolist(), cells.texts(others), strict=True):
        amount = read_amount(text, mark)
        if (fraction := amount and measure.number(amount)) is not None and (
            not fraction or 1e-307 < abs(fraction) < 1e308
        ):
            decimal = WIDE.divide(Decimal(fraction.numerator), Decimal(fraction.denominator))
            is_endless, is_printed = (
                decimal != fraction,
                amount and amount.form is Form.COMPUTED and abs(decimal) > 1e99,
            )
            floats[position] = value = denoise(float(fraction)) if is_endless or is_printed else as_number(decimal)
            is_rounded |= is_endless
            if isinstance(value, Exact):
                exact[position] = value
    return Numbers(floats, exact, *((None, 0) if is_rounded else _precision(floats, exact)))


def _digits_of(text: str, mark: str) -> Fraction | None:
    digits = re.sub(f"[^0-9{mark}]", "", text).replace(",", ".")
    has_others = "[" in text or not all(character.isascii() for character in text if character.isdigit())
    return Fraction(digits) if re.fullmatch(r"\d*\.?\d+", digits) and not has_others else None


def _sizes(texts: pa.Array, mark: str) -> NDArray[np.float64]:
    """Each text's digits as a number, or NaN if they are more than its float keeps."""
    digits = pc.replace_substring_regex(texts, f"[^0-9{mark}]+", "")
    digits = digits if mark == "." else pc.replace_substring(digits, ",", ".")
    sizes = np.array(digits.cast(pa.float64()))
    (long,) = np.asarray(pc.greater(pc.binary_length(pc.utf8_ltrim(digits, "0.")), FLOAT_DIGITS)).nonzero()
    is_kept = np.asarray(pc.equal(pa.array(sizes[long]).cast(pa.string()), digits.take(long)))
    sizes[long[~is_kept]] = np.nan
    return sizes


def _precision(floats: NDArray[np.float64], exact: dict[int, float]) -> tuple[int | None, int]:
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
