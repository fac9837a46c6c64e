"""Matching rows, cell by cell."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from executors.matching.items import TOLERANCE, canonicalize, typed_value
from executors.values.prose.numbers import NUMBER, number_of
from executors.values.text import strip_accents

Row: TypeAlias = Sequence[Any]
_CODE = re.compile(r"0\d+")
_TRUTHS = {"true": "yes", "false": "no"}


class _Cell(NamedTuple):
    label: str
    """Folded text, or a date. Empty for a number."""
    number: float | None = None
    unit: str = ""

    def matches(self, other: "_Cell") -> bool:
        """12 is 12 km, which is not 12 kg."""
        if self.number is None or other.number is None:
            return self == other
        if isinstance(self.number, int) and isinstance(other.number, int):
            is_close = self.number == other.number
        else:
            is_close = math.isclose(self.number, other.number, rel_tol=1e-13, abs_tol=TOLERANCE)
        return is_close and (self.unit == other.unit or not (self.unit and other.unit))


class ExpectedRows:
    def __init__(self, rows: Sequence[Row], *, ordered: bool) -> None:
        self._ordered = ordered
        self._rows = self._arranged(rows)

    def __len__(self) -> int:
        return len(self._rows)

    def count_shared(self, rows: Sequence[Row]) -> int:
        """How many of these rows have an expected row of their own. If order matters, it is the one in their place."""
        expected, given = self._rows, self._arranged(rows)
        if self._ordered:
            return sum(map(_is_same, expected, given))
        shared = i = j = 0
        while i < len(expected) and j < len(given):
            if _is_same(expected[i], given[j]):
                shared, i, j = shared + 1, i + 1, j + 1
            elif _order(expected[i]) < _order(given[j]):
                i += 1
            else:
                j += 1
        return shared

    def _arranged(self, rows: Sequence[Row]) -> list[list[_Cell]]:
        cells = [list(map(_cell, row)) for row in rows]
        return cells if self._ordered or len(cells) < 2 else sorted(cells, key=_order)


def _is_same(one: list[_Cell], other: list[_Cell]) -> bool:
    return one == other or (len(one) == len(other) and all(map(_Cell.matches, one, other)))


def _order(row: list[_Cell]) -> tuple[object, ...]:
    """Numbers come last, and rounded, so that their last digits do not decide which rows meet."""
    numbers = [round(cell.number, 4) for cell in row if cell.number is not None]
    return [(cell.label, cell.number is None) for cell in row], numbers, [cell.unit for cell in row]


@lru_cache(maxsize=1 << 16, typed=True)
def _cell(value: object) -> _Cell:
    if isinstance(value, bool):
        return _Cell("yes" if value else "no")
    if isinstance(value, int | float | Decimal):
        return _Cell("", value if isinstance(value, int) else float(value)) if value == value else _Cell("")
    text = " ".join(strip_accents("" if value is None else str(value)).casefold().split())
    if _CODE.fullmatch(text):
        return _Cell(text)
    if text.isascii() and text.isdigit() and len(text) < 40:
        return _Cell("", int(text))
    number = NUMBER.match(text)
    if number and number["clock"] and number.end() == len(text):
        return _Cell("", number_of(number))
    typed = typed_value(canonicalize(text.removesuffix(" 00:00:00")))
    if isinstance(typed, float):
        return _Cell("", typed, re.sub(r"^[-+−]|[\d,. ]|e[-+]?(?=\d)", "", text))
    return _Cell(str(typed) if typed else _TRUTHS.get(text, text))
