"""Numbers, dates and labels as spreadsheets, locales and typists spell them, respelled the one way that tables read."""

import datetime
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Any

from executors.errors import AmbiguousDates, InputError
from executors.tables.column import PLACEHOLDERS
from executors.values.dates import FIGURES, full_year
from executors.values.text import words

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
_LABELLED = re.compile(
    r"-?(?P<before>(?:[A-Z]{3} |[A-Z]{1,2}\$ ?|kr\.? |Fr\.? |Rs\.? )?)"
    r"(?P<figure>-?\d(?:[\d.,' ]*\d)?)(?P<after> ?[^\W\d]{1,4}\.?|)"
)
_DIGIT = re.compile("[0-9]")
_SHORT_YEAR = re.compile(r"(0[1-9]|[12]\d|3[01])([-.])(0[1-9]|[12]\d|3[01])\2\d\d", re.ASCII)
_FROM_POINT, _FROM_COMMA = str.maketrans("", "", " '’"), str.maketrans(",", ".", ". '’")


def is_figure(cell: str) -> bool:
    plain = _plain(cell)
    return bool(_POINT.fullmatch(plain) or _COMMA.fullmatch(plain))


def is_missing(cell: str) -> bool:
    return not _plain(cell) or cell in PLACEHOLDERS


def respell_numbers(columns: Sequence[list[str]], typed: Sequence[bool], *, european: bool) -> list[list[str]]:
    """Each column is its header and then its cells. Columns that are not numbers stay as they are.

    Whether 1,200 is above or below two is settled by its column, else by the other columns. Failing that it has a
    decimal point, unless the file looks `european`; then it is refused. `typed` columns came as real numbers, so they
    have decimal points and say nothing about the others.
    """
    plain = [[_plain(cell) for cell in cells] for _, *cells in columns]
    figures = list(map(_figures, plain))
    readings = [[_POINT] if known else _readings(own) for own, known in zip(figures, typed, strict=True)]
    settled = {reading[0] for reading, known in zip(readings, typed, strict=True) if len(reading) == 1 and not known}
    respelled = []
    for column, cells, own, fitting in zip(columns, plain, figures, readings, strict=True):
        unclear = next((figure for figure in own.values() if re.search("[.,]", figure)), None)
        if len(fitting) == 2 and unclear and len(settled) == 1:
            fitting = list(settled)
        elif len(fitting) == 2 and unclear and (european or settled):
            raise InputError(
                f"in column {column[0]!r}, {unclear} could have decimals or thousands; drop the thousands marks"
            )
        if fitting:
            marks = _FROM_POINT if fitting[0] is _POINT else _FROM_COMMA
            cells = [_respelled(cell, own[cell], marks) if cell in own else cell for cell in cells]
            # Codes and measures stay as typed, unless they would be misread.
            if fitting[0] is _COMMA or all(cell == figure or cell[0] == "-" for cell, figure in own.items()):
                column = [column[0], *cells]
        respelled.append(column)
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
    header = " ".join(words(name))
    if "date" not in header.split() or "to date" in header or not all(map(_SERIAL.fullmatch, filter(None, cells))):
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


def respell_short_years(column: list[str]) -> list[str]:
    """Give a column of dates such as 15.01.24 or 15-01-24 their centuries."""
    name, *cells = column
    matches = {cell: _SHORT_YEAR.fullmatch(cell) for cell in mostly_figures(cells)}
    if not matches or not all(match and min(int(match[1]), int(match[3])) <= 12 for match in matches.values()):
        return column
    return [name, *(f"{cell[:-2]}{full_year(int(cell[-2:]))}" if cell in matches else cell for cell in cells)]


def mostly_figures(cells: Collection[str]) -> list[str]:
    """The cells with a digit, if at least half have one. The others are remarks such as "TBD"."""
    filled = [cell for cell in cells if cell and cell not in PLACEHOLDERS]
    figures = list(filter(_DIGIT.search, filled))
    return figures if 2 * len(figures) >= len(filled) else []


def _figures(cells: Sequence[str]) -> dict[str, str]:
    """The figure in each cell that has one: the whole cell, or what is inside a currency or unit that all share."""
    cells = mostly_figures(cells)
    if all(_POINT.fullmatch(cell) or _COMMA.fullmatch(cell) for cell in cells):
        return dict(zip(cells, cells, strict=True))
    matches = list(filter(None, map(_LABELLED.fullmatch, cells)))
    is_uniform = len(matches) == len(cells) and len({(m["before"].strip(), m["after"].strip()) for m in matches}) == 1
    return {match[0]: match["figure"] for match in matches} if is_uniform else {}


def _readings(figures: dict[str, str]) -> list[re.Pattern[str]]:
    return [reading for reading in (_POINT, _COMMA) if figures and all(map(reading.fullmatch, figures.values()))]


def _respelled(cell: str, figure: str, marks: dict[int, Any]) -> str:
    before, _, after = cell.partition(figure)
    sign = "-" * before.startswith("-")
    return (
        f"{before.removeprefix('-')}{' ' * bool(sign and before[-1].isalpha())}{sign}{figure.translate(marks)}{after}"
    )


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
