"""A column against a literal."""

import calendar
import datetime
import operator
import re
from collections.abc import Callable
from typing import Any

from sqlglot import exp

from executors.sql.calendar import without_midnight
from executors.sql.nodes import Node, constant, substring
from executors.sql.query import Query
from executors.sql.schema import DATED
from executors.tables.column import Column, spaced
from executors.values.text import words
from executors.values.typed import Type, value_text
from executors.values.types import Bound, Date, Literal, Moment, Phrase

SIGNS: dict[str, Callable[[Any, Any], Any]] = {
    "=": exp.Expression.eq,
    "!=": exp.Expression.neq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_DATE_OFFSETS = (0, 5, 8, 11)
_INTERVAL = re.compile(
    r"-?[0-9]+:[0-5][0-9]:[0-5][0-9](\.[0-9]+)?|[0-9]+ days?( [0-9]+:[0-5][0-9]:[0-5][0-9](\.[0-9]+)?)?"
)
_PARSERS: dict[Type, Callable[[str], object]] = {
    Type.DATE: datetime.date.fromisoformat,
    Type.TIMESTAMP: datetime.datetime.fromisoformat,
    Type.TIME: datetime.time.fromisoformat,
}


def matches(query: Query, column: Column, literal: Literal) -> Node:
    if isinstance(literal, str):
        value, type_ = query.schema.value(column), query.schema.type_of(column)
        return (value if _is_castable(literal, type_) else exp.cast(value, "TEXT")).eq(constant(literal))
    if isinstance(literal, Phrase):
        # Folded words hold only letters, digits and points, so nothing in the pattern needs escaping.
        return query.schema.words(column).like(constant(f"%{spaced(words(literal.text))}%"))
    return compare(query, column, "=", literal)


def compare(query: Query, column: Column, sign: str, bound: Bound) -> Node:
    key, type_ = query.schema.key(column), query.schema.type_of(column)
    node: Node
    if not isinstance(bound, Date | Moment):
        node = SIGNS[sign](key, constant(bound, column.places))
    elif query.knows_cells or type_ not in DATED:
        node = SIGNS[sign](*_as_text(query, column, key, bound))
    elif period := _period(bound, has_times=type_ is Type.TIMESTAMP):
        node = _against_period(key, sign, *period)
    else:
        text = exp.cast(key, "TEXT")
        node = SIGNS[sign](*((text, constant(str(bound))) if isinstance(bound, Moment) else _known_parts(text, bound)))
    return node


def within(low: Node, high: Node) -> Node:
    """Both of two comparisons, as BETWEEN if they are of that form."""
    if isinstance(low, exp.GTE) and isinstance(high, exp.LTE) and low.this == high.this:
        between: Node = low.this.between(low.expression, high.expression)
        return between
    return exp.and_(low, high)


def text_of(value: Node, type_: Type) -> Node:
    """A typed value as its cell spells it."""
    text = value if type_ is Type.TEXT else exp.cast(value, "TEXT")
    return without_midnight(text) if type_ is Type.TIMESTAMP else text


def _is_castable(text: str, type_: Type) -> bool:
    """Whether an engine would read the text as a value of this type, and one whose cell is spelled so."""
    if type_ in _PARSERS:
        try:
            value = _PARSERS[type_](text)
        except ValueError:
            return False
        return text in (value_text(value), str(value)) and not getattr(value, "tzinfo", None)
    if type_ is Type.INTERVAL:
        return bool(_INTERVAL.fullmatch(text))
    return type_ is not Type.BOOLEAN or text in ("true", "false")


def _as_text(query: Query, column: Column, key: Node, bound: Date | Moment) -> tuple[Node, Node]:
    """The two sides of a comparison on the bound's known parts, which needs the cell to know the first of them."""
    if isinstance(bound, Moment):
        return key, constant(str(bound))
    known, text = _known_parts(key, bound)
    if bound.known == slice(0, 3) and not (column.traits and column.traits.has_times):
        known = key
    if not query.knows_cells or column.by_key.keyed & ~column.ordering(bound)[0].keyed:
        start, end = _DATE_OFFSETS[bound.known.start], _DATE_OFFSETS[bound.known.start + 1] - 1
        known = exp.case().when(substring(key, start, end).neq(constant("0" * (end - start))), known)
    return known, text


def _known_parts(text: Node, bound: Date) -> tuple[Node, Node]:
    start, end = _DATE_OFFSETS[bound.known.start], _DATE_OFFSETS[bound.known.stop] - 1
    return substring(text, start, end), constant(str(bound)[start:end])


def _period(bound: Date | Moment, *, has_times: bool) -> tuple[str, str, bool] | None:
    """Where a year, month, day or moment starts and ends, and whether its end is part of it. None for other dates."""
    year, month, day = bound[:3]
    try:
        first = datetime.date(year, month or (0 if day else 1), day or 1)
        if isinstance(bound, Moment):
            # As text, midnight may be spelled with its time or without.
            is_real = month and day and bound.seconds < 86400
            return (str(bound).removesuffix(" 00:00:00"), str(bound), True) if is_real else None
        last = datetime.date(year, month or 12, day or calendar.monthrange(year, month or 12)[1])
        return (str(first), str(last + datetime.timedelta(1)), False) if has_times else (str(first), str(last), True)
    except (ValueError, OverflowError):
        return None


def _against_period(key: Node, sign: str, start: str, end: str, includes_end: bool) -> Node:
    first, last = constant(start), constant(end)
    if sign == "=" and start == end:
        return key.eq(first)
    tests: dict[str, Node] = {
        "<": key < first,
        ">=": key >= first,
        ">": key > last if includes_end else key >= last,
        "<=": key <= last if includes_end else key < last,
    }
    return within(tests[">="], tests["<="]) if sign == "=" else tests[sign]
