"""Dates in running text."""

import re
from collections.abc import Iterable

from executors.values.dates import full_year
from executors.values.text import MONTHS
from executors.values.types import Date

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
    taken = bytearray(len(text))
    for pattern in DATE_PATTERNS:
        for match in pattern.finditer(text):
            if not any(taken[match.start() : match.end()]):
                taken[match.start() : match.end()] = [1] * len(match[0])
                found.append(match)
    return sorted(found, key=re.Match.start)


def first_date(text: str, day_first: bool | None = None) -> Date | None:
    matches = find_dates(text)
    date = date_of(matches[0], day_first) if matches else None
    if (date is None or not date.year) and (year := _LONE_YEAR.search(text)):
        return (date or Date())._replace(year=int(year["year"]))
    return date
