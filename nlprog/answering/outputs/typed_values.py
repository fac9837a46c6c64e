"""The interpreter's floats and spellings, as Python's own types."""

import datetime
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from typing import Any

from executors.tables.column import Column, Kind
from executors.tables.traits import NO_VALUE, Traits
from executors.values.amounts import Form, read_amount
from executors.values.dates import TIME_STARTS, read_day, read_time
from executors.values.numbers import as_decimal
from executors.values.printing import render
from executors.values.typed import Type
from executors.values.types import Duration
from nlprog.answering.outputs.result_column import ValueType

_INTERVAL = re.compile(r"(?P<minus>-)?(?:(?P<days>\d+) days? ?)?(?:(?P<h>\d+):(?P<m>\d\d):(?P<s>\d\d(?:\.\d+)?))?")
"""As `duration_text` writes one."""


def typed_values(values: Sequence[Any], source: Column) -> tuple[ValueType, list[Any]]:
    """`source` gives the kind and the traits. If a type would lose some cell, such as "TBD", they all stay text."""
    traits = source.traits or Traits()
    if source.kind is Kind.NUMBER and not any(isinstance(value, str) for value in values):
        return _numbers(values, traits, is_clock=source.is_clock)
    texts = [None if value is None else render(value) for value in values]
    filled = {text for text in set(texts) if text is not None and text.lower() not in NO_VALUE}
    for value_type, read in _readers(source, traits):
        try:
            typed = {text: read(text) for text in filled}
        except (ValueError, OverflowError):
            continue
        # Timestamps with and without a time zone cannot share a column.
        if len({getattr(value, "tzinfo", None) for value in typed.values()}) < 2:
            return value_type, [None if text is None else typed.get(text) for text in texts]
    return ValueType.TEXT, texts


def _numbers(values: Sequence[float | None], traits: Traits, *, is_clock: bool) -> tuple[ValueType, list[Any]]:
    def each(convert: Callable[[float], Any]) -> list[Any]:
        return [None if value is None else convert(value) for value in values]

    if is_clock or any(isinstance(value, Duration) for value in values):
        if traits.stored_as is Type.TIME:
            return ValueType.TIME, each(_time_at)
        return ValueType.DURATION, each(lambda seconds: datetime.timedelta(seconds=float(seconds)))
    if traits.places is None:
        return ValueType.FLOAT, each(float)
    # The table may be a sample of a database, whose other rows have more places.
    decimals: list[Decimal | None] = each(as_decimal)
    places = max([traits.places, *(len(f"{d:f}".partition(".")[2].rstrip("0")) for d in set(decimals) if d)])
    if not places:
        return ValueType.INTEGER, [None if decimal is None else int(decimal) for decimal in decimals]
    return ValueType.DECIMAL, [None if decimal is None else Decimal(f"{decimal:.{places}f}") for decimal in decimals]


def _readers(source: Column, traits: Traits) -> Iterator[tuple[ValueType, Callable[[str], Any]]]:
    """The types to try, in order. Each reader raises ValueError on a cell that is not of its type."""
    if traits.stored_as is Type.BOOLEAN:
        yield ValueType.BOOLEAN, lambda text: bool(("false", "true").index(text))
    elif traits.stored_as is Type.TIME:
        yield ValueType.TIME, datetime.time.fromisoformat
    elif traits.stored_as is Type.INTERVAL:
        yield ValueType.DURATION, _interval
    elif source.kind is Kind.DATE and not traits.doubt:
        if not traits.has_times and traits.stored_as is not Type.TIMESTAMP:
            yield ValueType.DATE, partial(_date, day_first=traits.day_first)
        yield ValueType.TIMESTAMP, partial(_timestamp, day_first=traits.day_first)
    elif source.is_clock:
        yield ValueType.DURATION, lambda text: datetime.timedelta(seconds=_seconds(text, traits, has_meridiem=False))
        yield ValueType.TIME, lambda text: _time_at(_seconds(text, traits, has_meridiem=True))


def _date(text: str, day_first: bool | None) -> datetime.date:
    """A date that lacks a part, such as "March 2024", is none."""
    day = read_day(text)
    readings = {day.day_first, day.month_first} - {None} if day else set()
    if day and len(readings) > 1 and day_first is not None:
        readings = {day.day_first if day_first else day.month_first}
    if len(readings) != 1 or not (date := readings.pop()):
        raise ValueError(text)
    return datetime.date(*date)


def _timestamp(text: str, day_first: bool | None) -> datetime.datetime:
    day = re.split(TIME_STARTS, text)[0]
    midnight = datetime.datetime.combine(_date(day, day_first), datetime.time())
    if day == text:
        return midnight
    if not (time := read_time(text[len(day) :])):
        raise ValueError(text)
    moment = midnight + datetime.timedelta(seconds=time.seconds - (time.offset or 0))
    return moment if time.offset is None else moment.replace(tzinfo=datetime.UTC)


def _interval(text: str) -> datetime.timedelta:
    if not (match := _INTERVAL.fullmatch(text)):
        raise ValueError(text)
    days, hours, minutes, seconds = (float(match[part] or 0) for part in ("days", "h", "m", "s"))
    length = datetime.timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
    return -length if match["minus"] else length


def _seconds(text: str, traits: Traits, *, has_meridiem: bool) -> float:
    """Of a cell such as "3:02.5" or "9:30 pm"."""
    clock = read_amount(text, traits.decimal_mark)
    if not clock or clock.form is not Form.CLOCK or bool(clock.label) != has_meridiem:
        raise ValueError(text)
    return float(clock.terms[0][0] * (60 if clock.unit == ":" and traits.counts_hours else 1))


def _time_at(seconds: float) -> datetime.time:
    return (datetime.datetime.min + datetime.timedelta(seconds=float(seconds))).time()
