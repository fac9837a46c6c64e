"""The one grammar for a cell that holds a date: a day, and perhaps a time of day. Each is understood whole, or not."""

import calendar
import re
from typing import NamedTuple

from executors.values.amounts import MAX_LENGTH, Form, read_amount
from executors.values.text import MONTHS
from executors.values.types import Date

TIME_STARTS = r"(?:T|,? (?:at )?)\d\d?:\d\d|:\d\d:\d\d:\d\d [-+]"
"""Where a cell's day ends and its time begins. Python and Arrow read this pattern alike."""
_OTHER_MONTHS = """januar janvier janv enero ene januari, februar février févr febrero februari,
    märz mär mrz mars marzo maart, avril avr abril abr aprile, mai mayo mei maggio, juni juin junio giugno,
    juli juillet juil julio luglio, août agosto ago augustus, septembre septiembre settembre,
    oktober okt octobre octubre ottobre, novembre noviembre, dezember dez décembre déc diciembre dic dicembre"""
_MONTHS = MONTHS | {name: n for n, names in enumerate(_OTHER_MONTHS.split(","), 1) for name in names.split()}
_MONTH = r"(?P<month>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?P<year>\d{4}|'?\d\d)"
_FULL_YEAR = r"(?P<year>[12]\d{3})"
_FORMS = [
    re.compile(pattern.replace(r"\d", "[0-9]").replace(r"\W[0-9]", r"\W\d"), re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        rf"{_FULL_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<year>\d{4})年(?P<month>\d\d?)月(?:(?P<day>\d\d?)日)?",
        r"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year>[129]\d{3})",
        r"(?P<first>\d\d?)(?P<mark>/)(?P<second>\d\d?)/(?P<year>\d\d)",
        r"(?P<first>\d\d)(?P<mark>[-.])(?P<second>\d\d)(?P=mark)(?P<year>\d\d)",  # 1.2.10 is a version.
        rf"{_DAY}[-/ ]?(?:of |de )?{_MONTH}(?:,?[-/ ]?(?:de )?{_YEAR})?",
        rf"{_MONTH}(?:,?[-/ ]?{_FULL_YEAR})?",
        rf"{_MONTH}(?:-| ?')(?P<year>\d\d)",
        rf"{_MONTH}[-/ ]{_DAY}(?:(?:, ?|[-/ ]){_YEAR})?",
        rf"{_FULL_YEAR}[-/ ]{_MONTH}(?:[-/ ]{_DAY})?",
        rf"{_FULL_YEAR}(?:[-/M](?P<month>\d\d))?",
        rf"(?P<month>\d\d?)[-/]{_FULL_YEAR}",
        rf"Q(?P<quarter>[1-4])[-/ ]?{_YEAR}",
        rf"{_FULL_YEAR}[-/ ]?Q(?P<quarter>[1-4])",
    )
]
_WEEKDAY = re.compile(r"^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? ", re.IGNORECASE)
_ZONE = re.compile(r" ?(?:(?:UTC|GMT)?(?P<hours>[-+]\d\d):?(?P<minutes>[0-5]\d)?|(?P<name>Z|[A-Z]{3,4}))$", re.ASCII)
_ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


class Day(NamedTuple):
    """A date as it is written. Only its column can say which way round 01/02/2024 is."""

    day_first: Date | None
    month_first: Date | None
    mark: str = ""
    """What parts the figures, if either could be the day."""
    has_short_year: bool = False


class Time(NamedTuple):
    seconds: float
    offset: int | None
    """Its zone's seconds ahead of UTC."""


def full_year(year: int) -> int:
    """Excel's rule: 29 is 2029, and 30 is 1930."""
    return year if year >= 100 else year + (2000 if year < 30 else 1900)


def read_day(text: str) -> Day | None:
    if len(text) > MAX_LENGTH:
        return None
    text = _WEEKDAY.sub("", " ".join(text.replace("–", "-").split()))
    return next(filter(None, (_day(match.groupdict()) for form in _FORMS if (match := form.fullmatch(text)))), None)


def is_date(text: str) -> bool:
    """Digits alone, such as 2024 or 20240302, are a number, unless their column shows otherwise."""
    day = not text.isdecimal() and read_day(re.split(TIME_STARTS, text)[0])
    return bool(day and any(date and date.month for date in day[:2]))


def read_time(text: str) -> Time | None:
    """What follows a day, from `TIME_STARTS` on."""
    if len(text) > MAX_LENGTH:
        return None
    text, offset = text.strip().lstrip("Tat,: "), None
    if zone := _ZONE.search(text):
        if zone["name"] and zone["name"] not in _ZONE_HOURS:
            return None
        minutes = int(zone["minutes"] or 0) * (-1 if "-" in zone[0] else 1)
        text, offset = text[: zone.start()], 3600 * int(zone["hours"] or _ZONE_HOURS[zone["name"]]) + 60 * minutes
    clock = read_amount(text.replace(",", "."))
    if not clock or clock.form is not Form.CLOCK:
        return None
    seconds = clock.terms[0][0] * (60 if clock.unit == ":" else 1)
    return Time(float(seconds), offset) if 0 <= seconds <= 86400 else None


def _day(parts: dict[str, str | None]) -> Day | None:
    written = (parts.get("year") or "").lstrip("'")
    is_short = len(written) == 2
    year = full_year(int(written)) if is_short else int(written or 0)
    if written and not year:
        return None
    if (first := parts.get("first")) and (second := parts.get("second")):
        ways = _date(year, int(second), int(first)), _date(year, int(first), int(second))
        return Day(*ways, parts["mark"] or "", is_short) if any(ways) else None
    name, day = parts.get("month") or "", parts.get("day")
    if quarter := parts.get("quarter"):
        name = str(3 * int(quarter) - 2)
    month = int(name) if name.isdecimal() else _MONTHS.get(name.lower(), 0)
    date = _date(year, month, int(day) if day else None) if name else Date(year)
    return date and Day(date, date, "", is_short)


def _date(year: int, month: int, day: int | None) -> Date | None:
    if not 1 <= month <= 12 or (day is not None and not 1 <= day <= calendar.monthrange(year or 2000, month)[1]):
        return None
    return Date(year, month, day or 0)
