"""Parts of cells, as columns of their own: "Opened (year)", "Score (gap)", "City (first item)"."""

import datetime
import re
from collections.abc import Iterator, Sequence
from enum import Enum

from executors.tables.column import Column, Kind
from executors.values.numbers import denoise
from executors.values.printing import render
from executors.values.text import MONTH_NAMES
from executors.values.types import Date, Value

_SCORE = re.compile(r"(?<![\d:.,])(\d{1,3}(?:\.\d{1,6})?) ?[-–—−:] ?(\d{1,3}(?:\.\d{1,6})?)(?![\d:,]|[-–]\d)", re.ASCII)
_YEARS = re.compile(
    r"\b([12]\d{3})(?:[-–—−/](\d\d)\b(?![-/]\d)|\s?(?:[-–—−/]|to\b).{0,25}?\b([12]\d{3})\b)", re.ASCII | re.S
)
_SEPARATOR = re.compile(r"\n|[,;]\s|\s[•/–-]\s|\s\((?=[^()]*\)$)")
_LIST_SEPARATOR = re.compile(r"\n+|[,;]\s|\sand\s|\s&\s")


class Part(Enum):
    NUMBER = "number"
    """The first number in the cell, which is the left side of a score or range."""
    RIGHT = "right"
    GAP = "gap"
    """How far apart the two sides are."""
    TOTAL = "total"
    YEAR = "year"
    MONTH = "month"
    DAY = "day number"
    """Days since 1970, for differences between dates."""
    YEARS = "years elapsed"
    """Since the date in the column to the left."""
    DAYS = "days elapsed"
    FIRST = "first item"
    LAST = "last item"
    ITEMS = "items"
    """How many items the cell lists."""


def parts_of(column: Column, left: Column | None) -> Iterator[tuple[Part, Column]]:
    """The parts that enough of the column's cells have. `left` is the column before it."""
    filled = sum(map(bool, column.cells))
    for part, values, least in _candidates(column, left):
        if sum(value is not None for value in values) > least * filled:
            kind = Kind.NUMBER if any(isinstance(value, float) for value in values) else Kind.TEXT
            derived = Column(f"{column.name} ({part.value})", [render(value) for value in values], column.body, kind)
            if kind is Kind.NUMBER:
                derived.keys = list(values)
                derived.traits = column.traits if part is Part.NUMBER else None
            yield part, derived


def part_values(column: Column, part: Part) -> Sequence[Value]:
    """One part of each cell, however few cells have it."""
    return next((values for found, values, _ in _candidates(column, None) if found is part), [None] * len(column.cells))


def _candidates(column: Column, left: Column | None) -> Iterator[tuple[Part, Sequence[Value], float]]:
    """Each part's values, and the share of filled cells that must have one."""
    if column.kind is Kind.MEASURE and not column.is_clock:
        yield Part.NUMBER, column.keys, 0
    if column.kind is Kind.DATE:
        yield Part.YEAR, [float(date.year) if date and date.year else None for date in column.keys], 0.5
        yield Part.MONTH, [MONTH_NAMES[d.month - 1].title() if d and d.month else None for d in column.keys], 0.5
        yield Part.DAY, list(map(_day_number, column.keys)), 0.5
    if column.kind is not Kind.NUMBER and (not column.traits or column.traits.has_pieces):
        yield from _sides(column)
        yield from _items(column)
    if left and (ends := _dates(column)) and (starts := _dates(left)):
        pairs = [(a, b) if a and b and a <= b else (Date(), Date()) for a, b in zip(starts, ends, strict=True)]
        yield Part.YEARS, [float(b.year - a.year) if a.year and b.year else None for a, b in pairs], 0.5
        days = ((_day_number(a), _day_number(b)) for a, b in pairs)
        yield Part.DAYS, [None if a is None or b is None else b - a for a, b in days], 0.5


def _sides(column: Column) -> Iterator[tuple[Part, Sequence[Value], float]]:
    ranges = list(map(_year_range, column.cells))
    is_score = not any(ranges) and column.kind is Kind.MEASURE and not column.is_clock
    sides = list(map(_score, column.cells)) if is_score else ranges
    yield Part.RIGHT, [pair and pair[1] for pair in sides], 0.3
    yield Part.GAP, [pair and denoise(abs(pair[1] - pair[0])) for pair in sides], 0.3
    if is_score:
        yield Part.TOTAL, [pair and denoise(sum(pair)) for pair in sides], 0.3


def _items(column: Column) -> Iterator[tuple[Part, Sequence[Value], float]]:
    pieces = [_split(cell, column.kind) for cell in column.cells]
    if 5 * sum(len(found) > 1 for found in pieces) > sum(map(bool, pieces)):
        yield Part.FIRST, [found[0] if found else None for found in pieces], 0
        yield Part.LAST, [found[-1] if found else None for found in pieces], 0
    if column.kind is not Kind.DATE:
        sizes = [float(len(_LIST_SEPARATOR.split(cell))) if cell else None for cell in column.cells]
        if len(set(sizes) - {None}) > 2:
            yield Part.ITEMS, sizes, 0


def _split(cell: str, kind: Kind) -> list[str]:
    pieces = re.split(r"\n|\s[–-]\s", cell) if kind is Kind.DATE else _SEPARATOR.split(cell)
    pieces = [piece.removesuffix(")") if "(" not in piece else piece for piece in map(str.strip, pieces)]
    return list(filter(None, pieces))


def _score(cell: str) -> tuple[float, float] | None:
    match = _SCORE.search(cell)
    return (float(match[1]), float(match[2])) if match else None


def _year_range(cell: str) -> tuple[float, float] | None:
    match = _YEARS.search(cell)
    if not match:
        return None
    start = int(match[1])
    return float(start), float(match[3] or start + (int(match[2]) - start) % 100)


def _dates(column: Column) -> list[Date | None] | None:
    """The column's dates, if it holds dates or years."""
    if column.kind is Kind.DATE:
        return column.keys
    years = column.by_key.ascending
    if years and years[0] >= 1000 and years[-1] <= 2100 and all(year.is_integer() for year in years):
        return [year and Date(int(year)) for year in column.keys]
    return None


def _day_number(date: Date | None) -> float | None:
    """A date without a year is taken to be in 1970."""
    if not (date and date.month and date.day):
        return None
    month = datetime.date(date.year or 1970, date.month, 1) - datetime.date(1970, 1, 1)
    return float(month.days + date.day - 1)
