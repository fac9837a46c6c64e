"""The values that cells and programs hold, and how numbers and dates are read from text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from executors.text import MONTH_NAMES, MONTHS


class Date(NamedTuple):
    """A date that may be partial: 0 stands for an unknown part."""

    year: int = 0
    month: int = 0
    day: int = 0

    def __str__(self) -> str:
        return f"{self.year:04}-{self.month:02}-{self.day:02}"

    @property
    def known(self) -> slice:
        """The parts from the first known one to the last."""
        parts = [i for i, part in enumerate(self) if part]
        return slice(parts[0], parts[-1] + 1)


@dataclass(frozen=True, slots=True)
class Phrase:
    """Matches the cells that contain these words in a row, whatever their case, accents or plurals."""

    text: str


class Duration(float):
    """Seconds that print as a time, such as 3:02.5."""

    __slots__ = ()


Bound: TypeAlias = float | Date
"""What an ordered column is compared with."""
Literal: TypeAlias = str | Phrase | float | Date
"""What a filter looks for. A string is a whole cell, to the letter."""
Value: TypeAlias = str | float | tuple[str | float, float | None] | None
"""A pair is a row of a grouped result."""
Denotation: TypeAlias = tuple[Value, ...]
"""A program's result, in row order and with duplicates. None is an empty cell or an aggregate of nothing."""

_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
NUMBER = re.compile(
    r"(?P<clock>\d{1,3}(?::\d\d){1,2}(?:\.\d{1,9})?)(?:\s?(?P<half>[ap])\.?m\b)?"
    r"|(?P<sign>(?<![\w)])[-−–](?=[$€£¥]?\.?\d))?[$€£¥]?"
    r"(?P<digits>\d{1,3}(?:[, \u00a0\u202f]\d{3}){1,9}(?!\d)(?:\.\d+)?|\d{1,30}(?:\.\d+)?|(?<![\w.])\.\d+)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)}))?",
    re.ASCII | re.IGNORECASE,
)
_PLAIN = re.compile(r"[-−+]?[$€£¥]?((?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*|0)(?:\.\d+)?) ?[%€]?", re.ASCII)
_GROUPING = re.compile(r"[^\d.]")
_MAX_EXACT_DIGITS = 15

_MONTH = rf"\b(?P<month>{'|'.join(sorted(MONTHS, key=len, reverse=True))})\b\.?"
_DAY = r"\b(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>[12]\d{3})\b"
FIGURES = re.compile(
    r"(?<![\d.])(?P<first>3[01]|[12]\d|0?[1-9])(?P<mark>[-–/.])(?P<second>3[01]|[12]\d|0?[1-9])(?P=mark)"
    r"(?P<year>[12]\d{3}|(?<=/)\d\d)\b",
    re.ASCII,
)
"""A date in figures with its year last, in which either of the other two may be the day."""
DATE_PATTERNS = tuple(
    re.compile(pattern, re.ASCII | re.IGNORECASE)
    for pattern in (
        rf"\b{_YEAR}[-/.](?P<month>1[0-2]|0?[1-9])[-/.]{_DAY}",
        FIGURES.pattern,
        rf"{_DAY}(?:[\s-]|\sof\s){_MONTH}(?:,?[\s-]{_YEAR})?",
        rf"{_MONTH}\s{_DAY}(?:(?:\s?[-–]\s?\d\d?)?(?:,\s?|\s){_YEAR})?",
        rf"{_MONTH}(?:(?:,?\s|\sof\s){_YEAR})?",
    )
)
_ANY_DATE = re.compile(rf"\b(?:{'|'.join(MONTHS)})\b|\d[-–/.]\d\d?[-–/.]\d", re.ASCII | re.IGNORECASE)
_LONE_YEAR = re.compile(rf"\b{_YEAR}", re.ASCII)


def number_of(match: re.Match[str]) -> float:
    """The value of a `NUMBER` match. A time such as 3:02.5 counts in seconds."""
    if match["half"]:
        hours, minutes = map(float, match["clock"].split(":")[:2])
        return (hours % 12 + 12 * (match["half"].lower() == "p")) * 3600 + minutes * 60
    if match["clock"]:
        return tidy(sum(float(part) * 60.0**i for i, part in enumerate(reversed(match["clock"].split(":")))))
    size = float(_GROUPING.sub("", match["digits"]))
    if match["scale"]:
        size = tidy(size * _SCALES[match["scale"].lower()])
    return 0.0 - size if match["sign"] else size


def first_number(text: str) -> float | None:
    match = NUMBER.search(text)
    return number_of(match) if match else None


def is_plain_number(text: str) -> bool:
    """Whether `text` is one number and nothing else. Identifiers such as 007, or too long for a float, are not."""
    match = _PLAIN.fullmatch(text)
    return match is not None and sum(map(str.isdigit, match[1])) <= _MAX_EXACT_DIGITS


def full_year(year: int) -> int:
    return year if year >= 100 else year + (2000 if year < 50 else 1900)


def date_of(match: re.Match[str], day_first: bool | None = None) -> Date:
    """The value of a `DATE_PATTERNS` match. Unless `day_first` is given, 3.2.2001 and 2/3/2001 are in February."""
    parts = match.groupdict()
    year = int(parts["year"] or 0)
    year = full_year(year) if parts["year"] else 0
    if "month" in parts:
        return Date(year, MONTHS.get(parts["month"].lower()) or int(parts["month"]), int(parts.get("day") or 0))
    first, second = int(parts["first"]), int(parts["second"])
    if max(first, second) > 12:
        day_first = first > 12
    elif day_first is None:
        day_first = parts["mark"] == "."
    month, day = (second, first) if day_first else (first, second)
    return Date(year, month, day) if month <= 12 else Date(year or 1)


def is_day_first(cells: Iterable[str]) -> bool | None:
    """The order that a column's dates in figures show, or None if they do not show one."""
    figures = [(int(match["first"]), int(match["second"])) for match in map(FIGURES.search, cells) if match]
    votes = sum((first > 12) - (second > 12) for first, second in figures)
    return votes > 0 if votes else None


def find_dates(text: str) -> list[re.Match[str]]:
    """The dates in `text` that have a month, from left to right."""
    if not _ANY_DATE.search(text):
        return []
    found: list[re.Match[str]] = []
    for pattern in DATE_PATTERNS:
        for match in pattern.finditer(text):
            if not any(match.start() < other.end() and other.start() < match.end() for other in found):
                found.append(match)
    return sorted(found, key=re.Match.start)


def first_date(text: str, day_first: bool | None = None) -> Date | None:
    matches = find_dates(text)
    date = date_of(matches[0], day_first) if matches else None
    if (date is None or not date.year) and (year := _LONE_YEAR.search(text)):
        return (date or Date())._replace(year=int(year["year"]))
    return date


def tidy(number: float) -> float:
    """Drop the noise that binary arithmetic leaves in decimal results."""
    return number if number.is_integer() else float(f"{number:.13g}")


def render(value: Value) -> str:
    if isinstance(value, Duration) and value >= 60:
        minutes, seconds = divmod(round(value, 6), 60)
        hours, minutes = divmod(int(minutes), 60)
        clock = f"{hours}:{minutes:02}" if hours else str(minutes)
        return f"{clock}:{seconds:09.6f}".rstrip("0").removesuffix(".")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "\t".join(map(render, value)) if isinstance(value, tuple) else value or ""


def spoken(literal: Literal) -> str:
    """A literal as a question would put it."""
    if isinstance(literal, Date):
        year, month, day = literal
        parts = (month and MONTH_NAMES[month - 1].title(), day and f"{day}{',' * bool(year)}", year)
        return " ".join(str(part) for part in parts if part)
    return literal.text if isinstance(literal, Phrase) else render(literal)


def answer_items(denotation: Denotation) -> list[str | list[str]]:
    """A denotation as people read it: text without empty cells or repeats, or a list per row of a grouped result."""
    distinct = {render(value): value for value in denotation if value is not None}
    return [list(map(render, value)) if isinstance(value, tuple) else text for text, value in distinct.items()]
