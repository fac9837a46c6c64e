"""Numbers, dates and labels as spreadsheets, locales and typists spell them, respelled the one way that tables read."""

import datetime
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from executors.column import PLACEHOLDERS
from executors.errors import AmbiguousDates, InputError
from executors.text import words
from executors.values import FIGURES

_SERIAL = re.compile(r"[2-6][0-9]{4}")
_SERIAL_EPOCH = datetime.date(1899, 12, 30)
_MISSING = re.compile(r"#[A-Z/0]+[!?]?|nan|null|none|n/?a", re.IGNORECASE)
_EXPONENT = re.compile(r"[-+]?\d(?:\.\d+)?e[-+]?\d\d?", re.ASCII | re.IGNORECASE)
_ACCOUNTING = re.compile(r"[$€£¥]? ?\( ?([$€£¥]?[\d.,]+%?) ?\)|([$€£¥]?[\d.,]+)-")
_ACCOUNTING_ZERO = re.compile(r"[$€£¥] *-")
_LAKHS = re.compile(r"[-₹]*\d\d?(?:,\d\d)+,\d{3}(?:\.\d+)?", re.ASCII)
_POINT, _COMMA = (
    re.compile(rf"[-−+]?[$€£¥]? ?(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+)(?:[{mark}]\d+)? ?[%€]?", re.ASCII)
    for group, mark in (",.", ".,")
)
_FROM_POINT, _FROM_COMMA = str.maketrans("", "", " '’"), str.maketrans(",", ".", ". '’")


def is_figure(cell: str) -> bool:
    plain = _plain(cell)
    return bool(_POINT.fullmatch(plain) or _COMMA.fullmatch(plain))


def is_missing(cell: str) -> bool:
    return not _plain(cell) or cell in PLACEHOLDERS


def respell_numbers(columns: Sequence[list[str]], typed: Sequence[bool], *, european: bool) -> list[list[str]]:
    """Each column is its header and then its cells. Columns that are not all numbers stay as they are.

    Whether 1,200 is above or below two is settled by its column, else by the other columns. Failing that it has a
    decimal point, unless the file looks `european`; then it is refused. `typed` columns came as real numbers, so they
    have decimal points and say nothing about the others.
    """
    plain = [[_plain(cell) for cell in cells] for _, *cells in columns]
    readings = [[_POINT] if known else _readings(cells) for cells, known in zip(plain, typed, strict=True)]
    settled = {reading[0] for reading, known in zip(readings, typed, strict=True) if len(reading) == 1 and not known}
    respelled = []
    for column, cells, fitting in zip(columns, plain, readings, strict=True):
        unclear = next((cell for cell in cells if re.search("[.,]", cell)), None)
        if len(fitting) == 2 and unclear and len(settled) == 1:
            fitting = list(settled)
        elif len(fitting) == 2 and unclear and (european or settled):
            raise InputError(
                f"in column {column[0]!r}, {unclear} could have decimals or thousands; drop the thousands marks"
            )
        table = None if not fitting else _FROM_POINT if fitting[0] is _POINT else _FROM_COMMA
        respelled.append([column[0], *(cell.translate(table) for cell in cells)] if table else column)
    return respelled


def date_orders(columns: Sequence[list[str]], day_first: bool | None) -> list[bool | None]:
    """Whether each column's dates, such as 3/2/2001, have the day first; None if it has no such dates.

    That is settled by the column, else by `day_first`, else by the other columns. Dots mean day first.
    """
    shown: list[bool | None] = []
    unclear = {}
    for i, (name, *cells) in enumerate(columns):
        matches = [match for match in map(FIGURES.match, cells) if match]
        days, months = ([m[0] for m in matches if int(m[part]) > 12] for part in ("first", "second"))
        if days and months:
            problem = f"{days[0]} has the day first but {months[0]} the month"
            raise InputError(f"in column {name!r}, {problem}; write dates as yyyy-mm-dd")
        is_dotted = bool(matches) and matches[0]["mark"] == "." and day_first is None
        shown.append(False if months else True if days or is_dotted else None)
        if shown[-1] is None and (odd := [m[0] for m in matches if int(m["first"]) != int(m["second"])]):
            unclear[i] = f"in column {name!r}, {odd[0]} could be day or month first"
    known = set(shown) - {None} if day_first is None else {day_first}
    if unclear and len(known) != 1:
        raise AmbiguousDates(next(iter(unclear.values())))
    return [next(iter(known)) if i in unclear else order for i, order in enumerate(shown)]


def respell_serial_dates(column: list[str]) -> list[str]:
    """A spreadsheet that loses a date's format leaves its count of days, such as 45258, under a header about dates."""
    name, *cells = column
    if "date" not in words(name) or not all(map(_SERIAL.fullmatch, filter(None, cells))):
        return column
    return [name, *(cell and str(_SERIAL_EPOCH + datetime.timedelta(int(cell))) for cell in cells)]


def unify_labels(column: list[str]) -> list[str]:
    """Give "North", "north" and "North." their commonest spelling, so that they are one value. Codes stay as typed."""
    name, *cells = column
    spellings: dict[str, str] = {}
    commonest = {}
    for cell, _ in Counter(cells).most_common():
        label = unicodedata.normalize("NFKC", cell).replace("’", "'").removesuffix(".").casefold()
        is_code = len(label) < 3 or any(map(str.isdigit, label))
        commonest[cell] = cell if is_code else spellings.setdefault(" ".join(label.split()), cell)
    return [name, *(commonest[cell] for cell in cells)]


def _readings(cells: Sequence[str]) -> list[re.Pattern[str]]:
    filled = [cell for cell in cells if not is_missing(cell)]
    return [reading for reading in (_POINT, _COMMA) if filled and all(map(reading.fullmatch, filled))]


def _plain(cell: str) -> str:
    cell = unicodedata.normalize("NFKC", cell)
    if _EXPONENT.fullmatch(cell):
        return f"{Decimal(cell).normalize():f}"
    if _ACCOUNTING_ZERO.fullmatch(cell):
        return "0"
    if _LAKHS.fullmatch(cell):
        cell = cell.replace(",", "")
    cell = cell.removeprefix("₹")
    if negative := _ACCOUNTING.fullmatch(cell):
        return f"-{negative[1] or negative[2]}"
    return "" if _MISSING.fullmatch(cell) else cell
