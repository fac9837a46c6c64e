"""Dates relative to today."""

import datetime
from typing import Any

from executors.errors import ProgramError
from executors.values.types import Date

UNITS = ("day", "week", "month", "quarter", "year")
_MAX_COUNT = 100_000
_NEAR = {1: ("yesterday", "last"), 0: ("today", "this"), -1: ("tomorrow", "next")}


def today() -> datetime.date:
    return datetime.date.today()


class Ago(Date):
    """The day, month or year that was `number` of them ago. A week is its Monday, and a quarter its first month."""

    number: int
    unit: str

    def __new__(cls, number: int, unit: str) -> "Ago":
        if unit not in UNITS or abs(number) > _MAX_COUNT:
            raise ProgramError(f"ago takes a whole number up to {_MAX_COUNT:,}, and one of {', '.join(UNITS)}")
        parts = _counted_back(today(), number, unit)
        if not datetime.MINYEAR <= parts[0] <= datetime.MAXYEAR:
            raise ProgramError(f"there is no date {number} {unit}s ago")
        date = super().__new__(cls, *parts)
        date.number, date.unit = number, unit
        return date

    def __reduce__(self) -> tuple[Any, ...]:
        return Ago, (self.number, self.unit)

    @property
    def in_words(self) -> str:
        has_start = self.unit in ("week", "quarter")
        if self.number in _NEAR:
            day, word = _NEAR[self.number]
            return day if self.unit == "day" else f"{'the start of ' if has_start else ''}{word} {self.unit}"
        amount = f"{abs(self.number)} {self.unit}s"
        if has_start:
            return f"{amount} {'before' if self.number > 0 else 'after'} the start of this {self.unit}"
        return f"{amount} {'ago' if self.number > 0 else 'from now'}"


def _counted_back(day: datetime.date, number: int, unit: str) -> tuple[int, ...]:
    if unit == "year":
        return (day.year - number,)
    if unit in ("day", "week"):
        day -= datetime.timedelta(days=number if unit == "day" else 7 * number + day.weekday())
        return day.year, day.month, day.day
    months = 12 * day.year + day.month - 1
    year, month = divmod(months - number if unit == "month" else months - months % 3 - 3 * number, 12)
    return year, month + 1
