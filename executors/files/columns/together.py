"""Reading a table's columns together, since one may settle what another leaves open."""

import re
from collections.abc import Sequence
from dataclasses import replace

from executors.errors import AmbiguousDates, InputError
from executors.files.columns.dates import DateColumn, from_day_counts, is_compact_date, may_be_day_counts
from executors.files.columns.kinds import Content, content_of
from executors.files.columns.labels import read_labels
from executors.files.columns.names import Topic, is_about, names_dates
from executors.files.columns.numbers import NumberColumn
from executors.files.columns.raw import RawColumn
from executors.tables.column import Kind
from executors.tables.meaning import Meaning
from executors.values.typed import Type

_UNIX_TIME = re.compile(r"1\d{9}(\d{3})?")
_DOTTED_MONEY = re.compile(r"(?=.*\d\.\d)(?=.*(€|EUR|kr|zł|R\$|Rp))")
"""Currencies whose users write 1.200 for twelve hundred."""


def read_columns(raws: Sequence[RawColumn], *, day_first: bool | None, european: bool) -> list[Meaning]:
    contents = list(map(content_of, raws))
    numbers = {i: NumberColumn(raw) for i, raw in enumerate(raws) if contents[i] is Content.NUMBERS}
    dates = {i: DateColumn(raw) for i, raw in enumerate(raws) if contents[i] is Content.DATES}
    marks = {column.mark for i, column in numbers.items() if raws[i].type is Type.TEXT and column.mark}
    shown = [column.order(day_first) for column in dates.values()] if day_first is None else [day_first]
    orders = {order for order in shown if order is not None}
    read = {i: _numbers(raws[i], column, marks, european) for i, column in numbers.items()}
    read |= {i: _dates(raws[i], column, orders, day_first) for i, column in dates.items()}
    read |= {i: _digits(raw) for i, raw in enumerate(raws) if contents[i] is Content.DIGITS}
    return [read.get(i) or read_labels(raw) for i, raw in enumerate(raws)]


def _digits(raw: RawColumn) -> Meaning:
    """A column of figures in which none has a number."""
    return replace(Meaning.text(raw.name, raw.cells, raw.traits._replace(is_code=True)), kind=Kind.MEASURE)


def _numbers(raw: RawColumn, column: NumberColumn, marks: set[str], european: bool) -> Meaning:
    """Whether 1,200 is above a thousand is settled by its column, else by the others. Failing that, it usually is."""
    mark = column.mark or (next(iter(marks)) if len(marks) == 1 else None)
    if not mark and column.unclear and (european or marks or _DOTTED_MONEY.search(column.unclear)):
        problem = f"{column.unclear} could have decimals or thousands"
        raise InputError(f"in column {raw.name!r}, {problem}; drop the thousands marks")
    meaning = column.meaning(mark or ".")
    are_counts, cells = may_be_day_counts(meaning, raw), raw.cells.texts(raw.cells.sample(raw.judged))
    if are_counts and names_dates(raw.name) and not raw.has_schema:
        return from_day_counts(meaning, raw)
    are_stamps = not is_about(raw.name, Topic.AMOUNT, Topic.CODE) and all(map(_UNIX_TIME.fullmatch, cells))
    may_be_days = are_counts or (bool(cells) and (are_stamps or all(map(is_compact_date, cells))))
    return replace(meaning, traits=meaning.traits._replace(may_be_days=may_be_days))


def _dates(raw: RawColumn, column: DateColumn, orders: set[bool], day_first: bool | None) -> Meaning:
    """Whether 01/02/2024 is in January is settled by its column, else by the user, else by the other columns."""
    order = column.order(day_first)
    if order is None and column.unclear:
        if len(orders) != 1:
            raise AmbiguousDates(f"in column {raw.name!r}, {column.unclear} could be day or month first")
        (order,) = orders
    return column.meaning(order)
