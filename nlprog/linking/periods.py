"""The days, periods and times that a question names, and the columns that they could filter."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta

from dateutil.relativedelta import relativedelta

from executors.language.functions.times import WEEKDAYS
from executors.tables.column import Kind
from executors.values.dates import read_time
from executors.values.relative import UNITS, Ago, today
from executors.values.text import NUMBER_WORDS
from executors.values.types import Date, Moment
from nlprog.linking.catalog import Item
from nlprog.linking.links import Aspect, Link, LinkKind, Quantity
from nlprog.linking.question import Question, Span

_UNIT = "|".join(UNITS)
_COUNT = rf"\d{{1,4}}|an?|{'|'.join(NUMBER_WORDS)}"
_YEAR = r"(?:19|20)\d\d"
_BACK = {"this": 0, "current": 0, "last": 1, "previous": 1, "prior": 1, "next": -1}
_DAYS_BACK = {"today": 0, "now": 0, "yesterday": 1, "tomorrow": -1}
_WHOLE = re.compile(rf"\b({'|'.join(_BACK)}) ({_UNIT})\b")
_SO_FAR = re.compile(r"\b(?:([ymq])td|(year|month|quarter)[ -]to[ -]date)\b")
_STRETCH = re.compile(rf"\b(?:(last|past|previous|next|coming) ({_COUNT})|(past|coming)) ({_UNIT})s?\b")
_AGO = re.compile(rf"\b({_COUNT}) ({_UNIT})s? (?:ago|old)\b")
_PART_OF_YEAR = re.compile(
    rf"\b(?:({_YEAR})[ -]?)?(?:([qh])([1-4])|(first|second|third|fourth|1st|2nd|3rd|4th) (quarter|half))\b"
    rf"(?:(?: of| in|,)? ({_YEAR})\b)?"
)
_WEEKDAY = re.compile(rf"\b({'|'.join(WEEKDAYS)}|weekend|weekday)s?\b".lower())
_TIME = re.compile(r"(?<![\d:])(?:\d\d?(?::\d\d){1,2}(?: ?[ap]\.?m\b)?|\d\d? ?[ap]\.?m\b|noon|midday|midnight)")
_NAMED_TIMES = {"noon": "12:00", "midday": "12:00", "midnight": "0:00"}
_BESIDE = 2
"""The most words between a date and its time, or between two dates that share a year."""


class Periods:
    def __init__(self, question: Question, mentioned: Sequence[Quantity]) -> None:
        self._question, self._text = question, question.text.lower()
        if len(self._text) != len(question.text):  # A few letters grow in lower case, which would shift the spans.
            self._text = question.text
        self._dates = _sharing_years([*self._spelled_out(mentioned), *self._parts_of_years(), *self._relative()])
        self._times = list(self._times_of_day())

    @property
    def spans(self) -> list[Span]:
        return [link.span for link in (*self._dates, *self._times)]

    def links(self, position: int, item: Item) -> Iterator[Link]:
        column = item.column
        if column and column.kind is Kind.DATE:
            has_times = any(isinstance(key, Moment) for key in column.by_key.ascending[:1])
            found = [*self._dates, *self._weekdays(), *([*self._moments(), *self._times] if has_times else ())]
            yield from (link._replace(column=position) for link in found)
        elif column and column.is_clock:
            yield from (t._replace(column=position, literal=3600 * _hours(t), aspect=None) for t in self._times)
        elif column and column.kind is Kind.NUMBER:
            yield from (link._replace(column=position) for link in self._numbered(item.words))

    def _numbered(self, header: Sequence[str]) -> Iterator[Link]:
        """For a column that holds a date's part as a number."""
        for link in self._dates:
            first, last = link.literal, link.until or link.literal
            assert isinstance(first, Date) and isinstance(last, Date)
            start = Span(link.span.start, link.span.start + 1)
            if "month" in header and first.month and not isinstance(first, Ago):
                yield _link(start, float(first.month), float(last.month) if link.until else None)
            elif ("quarter" in header or "qtr" in header) and last.month - first.month == 2:
                yield _link(start, last.month / 3)
            elif "year" in header and isinstance(first, Ago) and first.unit == "year":
                yield _link(link.span, float(first.year))
        if "hour" in header or "hr" in header:
            yield from (time._replace(aspect=None) for time in self._times)

    def _spelled_out(self, mentioned: Sequence[Quantity]) -> Iterator[Link]:
        for span, value, spelled, until in mentioned:
            if isinstance(value, Date):
                yield _link(span, value)
            elif isinstance(value, float) and value in range(1000, 3000) and not spelled:
                yield _link(span, Date(int(value)), Date(int(until)) if until else None)

    def _parts_of_years(self) -> Iterator[Link]:
        for match in _PART_OF_YEAR.finditer(self._text):
            year, months = int(match[1] or match[6] or 0), 3 if (match[2] or match[5])[0] == "q" else 6
            last = months * (int(match[3]) if match[3] else NUMBER_WORDS.get(match[4]) or int(match[4][0]))
            if last <= 12:
                yield _link(self._span(match), Date(year, last - months + 1), Date(year, last))

    def _relative(self) -> Iterator[Link]:
        for i, word in enumerate(map(str.lower, self._question.tokens)):
            if word in _DAYS_BACK:
                yield _link(Span(i, i + 1), Ago(_DAYS_BACK[word], "day"))
        for match in _WHOLE.finditer(self._text):
            yield _link(self._span(match), *_whole(_BACK[match[1]], match[2]))
        for match in _SO_FAR.finditer(self._text):
            unit = match[2] or next(unit for unit in UNITS if unit[0] == match[1])
            yield _link(self._span(match), Ago(0, unit), Ago(0, "day"))
        for match in _STRETCH.finditer(self._text):
            is_ahead = (match[1] or match[3]) in ("next", "coming")
            ends = [_days_ago(_count(match[2] or "a") * (-1 if is_ahead else 1), match[4]), Ago(0, "day")]
            yield _link(self._span(match), *sorted(ends))
        for match in _AGO.finditer(self._text):
            yield _link(self._span(match), _days_ago(_count(match[1]), match[2]))

    def _weekdays(self) -> Iterator[Link]:
        for match in _WEEKDAY.finditer(self._text):
            days = {"weekend": (6.0, 7.0), "weekday": (1.0, 5.0)}.get(match[1], (match[1].title(), None))
            yield _link(self._span(match), *days)._replace(aspect=Aspect.WEEKDAY)

    def _times_of_day(self) -> Iterator[Link]:
        for match in _TIME.finditer(self._text):
            if time := read_time(_NAMED_TIMES.get(match[0], match[0])):
                yield _link(self._span(match), time.seconds / 3600)._replace(aspect=Aspect.TIME_OF_DAY)

    def _moments(self) -> Iterator[Link]:
        for date in self._dates:
            for time in self._times:
                first, second = sorted((date.span, time.span))
                if isinstance(day := date.literal, Date) and all(day) and 0 <= second.start - first.end <= _BESIDE:
                    yield _link(Span(first.start, second.end), Moment(*day, round(3600 * _hours(time), 6)))

    def _span(self, match: re.Match[str]) -> Span:
        return self._question.span_at(*match.span())


def _link(span: Span, first: Date | Moment | float | str, last: Date | float | None = None) -> Link:
    return Link(LinkKind.VALUE_IN_RANGE, span, 0, first, 0, until=last)


def _hours(time: Link) -> float:
    assert isinstance(time.literal, float)
    return time.literal


def _count(word: str) -> int:
    return int(word) if word.isdigit() else NUMBER_WORDS.get(word, 1)


def _whole(back: int, unit: str) -> tuple[Date, Date | None]:
    """A week's or a quarter's first and last part. Any other period is one partial date."""
    first = Ago(back, unit)
    if unit == "week":
        return first, Ago(7 * back + today().weekday() - 6, "day")
    return first, Ago(3 * back + (today().month - 1) % 3 - 2, "month") if unit == "quarter" else None


def _days_ago(count: int, unit: str) -> Ago:
    months = {"month": 1, "quarter": 3, "year": 12}.get(unit)
    length = (
        relativedelta(months=min(count * months, 3000)) if months else timedelta(count * (7 if unit == "week" else 1))
    )
    return Ago((today() - (today() - length)).days, "day")


def _sharing_years(dates: list[Link]) -> list[Link]:
    """In "from March to May 2024" March is in 2024, and "2024" is no date of its own."""
    dates = [link for link in dates if not any(_is_inside(link.span, other.span) for other in dates)]
    dates.sort(key=lambda link: link.span)
    for i in reversed(range(len(dates) - 1)):
        link, following = dates[i], dates[i + 1]
        first, year = link.literal, getattr(following.literal, "year", 0)
        if isinstance(first, Date) and not first.year and following.span.start - link.span.end <= _BESIDE:
            until = link.until._replace(year=year) if isinstance(link.until, Date) else None
            dates[i] = link._replace(literal=first._replace(year=year), until=until)
            if not getattr(following.literal, "month", 0):  # As in "March in 2024" or "March last year".
                dates[i : i + 2] = [dates[i]._replace(span=Span(link.span.start, following.span.end))]
    return dates


def _is_inside(one: Span, other: Span) -> bool:
    return one != other and one.bits & other.bits == one.bits
