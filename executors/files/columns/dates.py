"""A column of dates."""

import datetime
import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from executors.errors import InputError
from executors.files.columns.clocks import on_the_hour
from executors.files.columns.names import Topic, is_about, names_dates
from executors.files.columns.raw import RawColumn
from executors.files.sheet import quoted
from executors.tables.cells import Cells
from executors.tables.column import Kind
from executors.tables.meaning import Meaning, date_as_number, date_from_number
from executors.values.dates import TIME_STARTS, Time, read_day, read_time
from executors.values.typed import Type, value_text

_EXCEL_EPOCH = datetime.datetime(1899, 12, 30)
_DAY_COUNTS = 10_000, 75_000
"""From 1927 to 2105."""


class DateColumn:
    """Its days and its times are read apart, since few days differ even where millions of cells do."""

    def __init__(self, raw: RawColumn) -> None:
        self._raw = raw
        self._days, self._times = _split(raw.cells.distinct)
        self._written = list(map(read_day, self._days.distinct.to_pylist()))
        judged = np.flatnonzero(self._days.present(raw.judged))
        self._judged = {
            text: day for text, i in zip(self._days.texts(judged), judged, strict=True) if (day := self._written[i])
        }

    @property
    def unclear(self) -> str | None:
        """A cell that could be either of two dates."""
        open_days = (text for text, day in self._judged.items() if all(day[:2]) and day.day_first != day.month_first)
        return next(open_days, None)

    def order(self, day_first: bool | None) -> bool | None:
        """Whether its own cells put the day first, if they show that. Unless the user says otherwise, dots do."""
        days = next((text for text, day in self._judged.items() if not day.month_first), None)
        months = next((text for text, day in self._judged.items() if not day.day_first), None)
        if days and months:
            problem = f"{days} has the day first but {months} the month"
            raise InputError(f"in column {self._raw.name!r}, {problem}; write dates as yyyy-mm-dd")
        is_dotted = day_first is None and any(day.mark == "." for day in self._judged.values())
        return False if months else True if days or is_dotted else None

    def meaning(self, day_first: bool | None) -> Meaning:
        dates = [day and (day.day_first if day_first else day.month_first) for day in self._written]
        numbers = np.array([date and date_as_number(date) for date in dates], float)[self._days.codes]
        traits = self._raw.traits._replace(day_first=day_first, doubt=self._century_doubt())
        meaning = Meaning(self._raw.name, self._raw.cells, Kind.DATE, traits, numbers)
        if pc.any(pc.not_equal(self._times, "")).as_py():
            meaning = _with_times(replace(meaning, traits=traits._replace(has_times=True)), self._times)
        has_pieces = bool(np.isnan(meaning.numbers[self._raw.judged]).any())
        return replace(meaning, traits=meaning.traits._replace(has_pieces=has_pieces))

    def _century_doubt(self) -> str:
        """Excel's rule is doubtful if it puts a birth in the future, or any date there beside others in the 1900s."""
        years = {
            text: date.year
            for text, day in self._judged.items()
            if day.has_short_year and (date := day.day_first or day.month_first)
        }
        if _may_start_with_years(years):
            return f"{quoted(next(iter(years)))} could have its year first; write years in full"
        future = [text for text, year in years.items() if year > datetime.date.today().year]
        if future and (min(years.values()) < 2000 or is_about(self._raw.name, Topic.PAST)):
            year = years[future[0]]
            return f"{quoted(future[0])} could be in {year} or {year - 100}; write years in full"
        return ""


def _may_start_with_years(cells: Collection[str]) -> bool:
    """As in 24/01/15 and 23/12/28, where what would be the days hardly vary, and what would be the years do."""
    if len(cells) < 3 or not all(re.fullmatch(r"[1-3]\d\W(0\d|1[0-2])\W([0-2]\d|3[01])", cell) for cell in cells):
        return False
    firsts, lasts = [int(cell[:2]) for cell in cells], [int(cell[6:]) for cell in cells]
    return max(firsts) - min(firsts) < 5 < max(lasts) - min(lasts)


def is_compact_date(cell: str) -> bool:
    """Such as 20240302."""
    return len(cell) == 8 and cell.isdecimal() and bool(read_day(cell))


def may_be_day_counts(numbers: Meaning, raw: RawColumn) -> bool:
    """A spreadsheet that loses a date's format leaves its count of days, such as 45258."""
    counts = numbers.numbers[raw.judged]
    is_in_range = len(counts) and _DAY_COUNTS[0] <= counts.min() and counts.max() <= _DAY_COUNTS[1]
    is_bare = (
        is_in_range
        and pc.all(pc.match_substring_regex(raw.cells.distinct.filter(raw.judged), r"^\d{5}(\.\d+)?$")).as_py()
    )
    return bool(is_bare and (names_dates(raw.name) or not is_about(raw.name, Topic.AMOUNT, Topic.CODE)))


def from_day_counts(numbers: Meaning, raw: RawColumn) -> Meaning:
    (positions,) = raw.judged.nonzero()
    moments = (_EXCEL_EPOCH + datetime.timedelta(seconds=round(86400 * count)) for count in numbers.numbers[positions])
    texts = list(map(value_text, moments))
    dates = RawColumn.of(raw.name, raw.cells.respelled(positions, texts), Type.TEXT, raw.body, has_schema=False)
    meaning = DateColumn(dates).meaning(None)
    note = f"{raw.name} holds Excel's counts of days: {raw.cells.texts(positions[:1])[0]} was read as {texts[0]}."
    return replace(meaning, traits=meaning.traits._replace(notes=(note,)))


def _split(texts: pa.Array) -> tuple[Cells, pa.Array]:
    """Each text's day, and its time or ""."""
    _, offsets, data = texts.buffers()
    bounds, cuts = (
        np.frombuffer(offsets, np.int32, len(texts) + 1),
        np.asarray(pc.find_substring_regex(texts, TIME_STARTS)),
    )
    halves = np.repeat(bounds, 2)[:-1]
    halves[1::2] = np.where(cuts < 0, bounds[1:], bounds[:-1] + cuts)
    pieces = pa.StringArray.from_buffers(2 * len(texts), pa.py_buffer(halves), data)
    return Cells(pieces.take(np.arange(0, len(pieces), 2))), pieces.take(np.arange(1, len(pieces), 2))


def _with_times(meaning: Meaning, texts: pa.Array) -> Meaning:
    """A time counts on its own day, and within a day in the order that things happened."""
    written = Cells(texts)
    hours, past = on_the_hour(written.distinct)
    times = [read_time(text) if text else Time(0.0, None) for text in hours.distinct.to_pylist()]
    offsets = {time.offset for time in times if time and time.offset is not None} or {0}
    are_far_apart = max(offsets) - min(offsets) > 3600
    common = 0 if are_far_apart else max(offsets)
    shifted = [time and time.seconds + (0 if time.offset is None else common - time.offset) for time in times]
    seconds = (np.array(shifted, float)[hours.codes] + past).round(9)[written.codes]
    numbers = np.where(np.isnan(seconds), np.nan, meaning.numbers)
    if len(offsets) > 1:
        zone = datetime.timezone(datetime.timedelta(seconds=common))
        meaning = replace(
            meaning,
            traits=meaning.traits._replace(notes=(f"{meaning.name} mixes time zones, and is counted in {zone}.",)),
        )
    if not are_far_apart:
        return replace(meaning, numbers=numbers, seconds=np.nan_to_num(seconds))
    for i in np.flatnonzero(((seconds < 0) | (seconds >= 86400)) & (numbers > 10_101) & (numbers < 99_991_231)):
        shift, seconds[i] = divmod(seconds[i], 86400)
        year, month, day = date_from_number(int(numbers[i]))
        numbers[i] = int(f"{datetime.date(year, month or 1, day or 1) + datetime.timedelta(shift):%Y%m%d}")
    return replace(meaning, numbers=numbers, seconds=np.nan_to_num(seconds).clip(0))
