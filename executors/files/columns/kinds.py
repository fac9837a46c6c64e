"""Whether a column is text, numbers or dates."""

import re
from enum import Enum, auto

from executors.files.columns.dates import is_compact_date
from executors.files.columns.names import names_dates
from executors.files.columns.raw import RawColumn
from executors.values.amounts import MAX_LENGTH, Form, read_amount
from executors.values.dates import is_date
from executors.values.prose.dates import first_date
from executors.values.prose.numbers import first_number
from executors.values.typed import Type


class Content(Enum):
    LABELS = auto()
    NUMBERS = auto()
    DATES = auto()
    DIGITS = auto()
    """Most cells have digits, and are not numbers: addresses, part numbers, "10 boxes x 20 bags"."""


_TYPED = dict.fromkeys((Type.NUMBER, Type.TIME, Type.INTERVAL), Content.NUMBERS)
_TYPED |= {Type.DATE: Content.DATES, Type.TIMESTAMP: Content.DATES, Type.BOOLEAN: Content.LABELS}


def content_of(raw: RawColumn) -> Content:
    """Cells that merely look like figures are told from labels, so that a question which adds them can be refused."""
    if raw.has_schema and raw.type in _TYPED:
        return _TYPED[raw.type]
    cells = [cell.strip()[: MAX_LENGTH + 1] for cell in raw.cells.texts(raw.cells.sample(raw.judged))]
    amounts = [amount for cell in cells if (amount := read_amount(cell) or read_amount(cell, ","))]
    prefixes = {amount.label for amount in amounts if amount.form is Form.CODE}
    numbers = [amount for amount in amounts if amount.form is not Form.CODE or len(prefixes) == 1 or not amount.label]
    dates = list(filter(is_date, _without_seasons(cells)))

    def are_most(count: int) -> bool:
        return 2 * count > len(cells)

    def are_many(count: int) -> bool:
        return count > 1 and 3 * count >= len(cells)

    if are_most(len(dates)) or (names_dates(raw.name) and cells and all(map(is_compact_date, cells))):
        return Content.DATES
    if are_most(len(numbers)) or are_many(sum(amount.form is not Form.CODE for amount in numbers)):
        return Content.NUMBERS
    dated = [date for date in map(first_date, cells) if date and date.month and (date.day or date.year)]
    if are_most(len(dated)) or are_many(sum(any(map(str.isdigit, cell)) for cell in dates)):
        return Content.DATES
    return Content.DIGITS if are_most(sum(first_number(cell) is not None for cell in cells)) else Content.LABELS


def _without_seasons(cells: list[str]) -> list[str]:
    """2001-02 is a month, unless all such cells are two years in a row."""
    pairs = {cell for cell in cells if re.fullmatch(r"[12][0-9]{3}[-–/][0-9]{2}", cell)}
    are_seasons = all(int(cell[5:]) == (int(cell[:4]) + 1) % 100 for cell in pairs)
    return [cell for cell in cells if cell not in pairs] if are_seasons else cells
