"""Layouts that would be read without complaint, and wrongly."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from executors.errors import InputError
from executors.files.spelling import is_figure, is_missing
from executors.values.numbers import first_number

Row: TypeAlias = tuple[str, ...]
_YEAR = re.compile(r"[12]\d{3}")
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}(?:[ T][\d:.]+)?", re.ASCII)
_REMARK = re.compile(r"[A-Z]{1,3}|(?i:pending|unknown|missing|absent|closed|tb[acd])")
"""What may stand in for a number."""


def check_header(header: Row, rows: Sequence[Row]) -> None:
    """A first row is data if each column of numbers or dates starts with one. Years and series are headers."""
    tops, over_years = [], False
    for top, *cells in zip(header, *rows, strict=True):
        for is_like in (is_figure, _DATE.fullmatch):
            if any(cells) and all(map(is_like, filter(None, cells))) and not (top and is_missing(top)):
                if not is_like(top):
                    return
                tops.append(top)
                over_years = over_years or (len(cells) > 2 and all(map(_YEAR.fullmatch, cells)))
    if (over_years or not all(map(_YEAR.fullmatch, tops))) and not _is_series(tops):
        raise InputError(f"its first row looks like data, not headers ({tops[0]}); add a row that names the columns")


def check_gap(header: Row, rows: Sequence[Row], number: int) -> None:
    """`rows` follow a blank one. Under at most a title, words alone above a row with a number start another table."""
    rows = rows[1:] if sum(map(bool, rows[0])) == 1 else rows
    if len(rows) < 2 or rows[0] == header or any(map(is_amount, rows[0])):
        return
    cells = [(name, top, under) for name, top, under in zip(header, *rows[:2], strict=True) if not is_missing(top)]
    if len(cells) > 1 and any(is_figure(under) and _could_head(top, name) for name, top, under in cells):
        raise InputError(f"a second table seems to start at row {number}; give each a file or a sheet of its own")


def is_amount(cell: str) -> bool:
    """A number that a header would not be."""
    return is_figure(cell) and not _YEAR.fullmatch(cell)


def _could_head(cell: str, header: str) -> bool:
    """Under a capitalised header, a cell in lower case is a remark."""
    return not (_REMARK.fullmatch(cell) or is_figure(cell) or (cell.islower() and header[:1].isupper()))


def _is_series(cells: list[str]) -> bool:
    """Three or more numbers in order, or two neighbours."""
    numbers = [first_number(cell) or 0.0 for cell in cells]
    if not all(map(is_figure, cells)) or numbers not in (sorted(set(numbers)), sorted(set(numbers), reverse=True)):
        return False
    return len(numbers) > 2 or max(numbers) - min(numbers) == 1
