"""What a cell looks like on its own. It is enough to tell headers from data, before any column is read."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import TypeAlias

from executors.tables.traits import is_missing
from executors.values.amounts import MAX_LENGTH, Form, read_amount
from executors.values.dates import is_date

Row: TypeAlias = tuple[str, ...]
_REMARK = re.compile(
    r"[A-Z]{1,3}|(?i:free|closed|waived|vari(?:ous|es)|cancell?ed|withdrawn|retired|sold out"
    r"|(?:ask|see|not|awaiting|to be|on request)\b.*)"
)
_JUDGED_ROWS = 30


class Look(Enum):
    EMPTY = auto()
    WORDS = auto()
    REMARK = auto()
    """A word that may stand in a row of data, where the other rows have figures."""
    NUMBER = auto()
    YEAR = auto()
    DATE = auto()
    RANGE = auto()


FIGURES = frozenset({Look.NUMBER, Look.YEAR, Look.DATE, Look.RANGE})
"""Of these, a header may be any but a number."""


def look_of(cell: str) -> Look:
    return _look_of(cell) if len(cell) <= MAX_LENGTH else Look.WORDS


def is_figure(cell: str) -> bool:
    return look_of(cell) in FIGURES


def has_number(row: Row) -> bool:
    return Look.NUMBER in map(look_of, row)


def width(row: Row) -> int:
    return sum(map(bool, row))


def figure_columns(rows: Sequence[Row]) -> list[int]:
    """Those in which most of the filled cells are figures."""
    filled = ([cell for cell in cells if not is_missing(cell)] for cells in zip(*rows[:_JUDGED_ROWS], strict=True))
    return [i for i, cells in enumerate(filled) if 2 * sum(map(is_figure, cells)) > len(cells)]


@lru_cache(maxsize=1 << 14)
def _look_of(cell: str) -> Look:
    if is_missing(cell):
        return Look.EMPTY
    if re.fullmatch(r"(?:1[89]|2[01])\d\d", cell):
        return Look.YEAR
    if any(map(str.isdigit, cell)) and is_date(cell):
        return Look.DATE
    amount = read_amount(cell) or read_amount(cell, ",")
    if amount and not (amount.form is Form.CODE and amount.label):
        return Look.RANGE if amount.form is Form.RANGE else Look.NUMBER
    return Look.REMARK if _REMARK.fullmatch(cell) else Look.WORDS
