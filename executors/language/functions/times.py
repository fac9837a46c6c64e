"""Parts of dates, and the time between two. A date that lacks a part that is needed gives an empty cell."""

import calendar
import datetime
from collections.abc import Callable
from typing import Any

from executors.language.expression import Dated, Form, function
from executors.tables.column import Column, Kind
from executors.tables.derived import Computed, dates, numbers
from executors.tables.traits import Traits
from executors.values.numbers import denoise
from executors.values.typed import Type
from executors.values.types import Date, Moment

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@function(Form.SCALAR, "the year of {0}")
def year(column: Dated) -> Column:
    """As a number."""
    return _part(lambda date: date.year or None, column)


@function(Form.SCALAR, "the quarter of {0}")
def quarter(column: Dated) -> Column:
    """From 1 to 4, whatever the year."""
    return _part(lambda date: (date.month + 2) // 3 or None, column)


@function(Form.SCALAR, "the month of {0}")
def month(column: Dated) -> Column:
    """From 1 to 12, whatever the year."""
    return _part(lambda date: date.month or None, column)


@function(Form.SCALAR, "the day of the month of {0}")
def day(column: Dated) -> Column:
    """From 1 to 31."""
    return _part(lambda date: date.day or None, column)


@function(Form.SCALAR, "the hour of {0}")
def hour(column: Dated) -> Column:
    """From 0 to 23. A date without a time is at 0."""
    return _part(lambda date: _seconds(date) // 3600, column)


@function(Form.SCALAR, "the weekday of {0}")
def weekday(column: Dated) -> Column:
    """Its name. It is ordered and compared from 1 for Monday to 7 for Sunday."""
    days = [None if number is None else (number - 1) % 7 for number in map(_day_number, column.keys)]
    names = [None if day is None else WEEKDAYS[day] for day in days]
    return Computed(Kind.MEASURE, names, [None if day is None else day + 1.0 for day in days], Traits(places=0))


@function(Form.SCALAR, "the year and quarter of {0}")
def year_quarter(column: Dated) -> Column:
    """As in 2024-Q1."""
    return _label(lambda date: f"{date.year:04}-Q{(date.month + 2) // 3}", column)


@function(Form.SCALAR, "the year and month of {0}")
def year_month(column: Dated) -> Column:
    """As in 2024-03."""
    return _label(lambda date: f"{date.year:04}-{date.month:02}", column)


@function(Form.SCALAR, "the date of {0}")
def date_of(column: Dated) -> Column:
    """The date without its time."""
    days = [None if _day_number(key) is None else Date(*key[:3]) for key in column.keys]
    return dates(days, Traits(stored_as=Type.DATE))


@function(Form.SCALAR, "the days from {0} to {1}")
def days_between(start: Dated, end: Dated) -> Column:
    """The second date less the first, whatever their times."""
    pairs = zip(map(_day_number, start.keys), map(_day_number, end.keys), strict=True)
    return numbers([None if a is None or b is None else float(b - a) for a, b in pairs], 0)


@function(Form.SCALAR, "the hours from {0} to {1}")
def hours_between(start: Dated, end: Dated) -> Column:
    """With their fraction."""
    triples = zip(days_between.run(start, end).keys, start.keys, end.keys, strict=True)
    return numbers(
        [None if days is None else denoise(24 * days + (_seconds(b) - _seconds(a)) / 3600) for days, a, b in triples]
    )


def _part(read: Callable[[Any], float | None], column: Column) -> Column:
    parts = (read(key) if key else None for key in column.keys)
    return numbers([None if part is None else float(part) for part in parts], 0)


def _label(write: Callable[[Any], str], column: Column) -> Column:
    return Computed(Kind.TEXT, [write(key) if key and key.year and key.month else None for key in column.keys])


def _seconds(date: Date | Moment) -> float:
    return date.seconds if isinstance(date, Moment) else 0.0


def _day_number(date: Date | Moment | None) -> int | None:
    """1 is a Monday."""
    if not (date and date.year and date.month and 0 < date.day <= calendar.monthrange(date.year, date.month)[1]):
        return None
    return datetime.date(date.year, date.month, date.day).toordinal()
