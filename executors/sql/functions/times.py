"""Parts of dates. An untidy column's are read from its helper, whose text has zeros for the parts that a cell lacks."""

from functools import partial

from sqlglot import exp

from executors.language.functions import times
from executors.sql.calendar import Calendar
from executors.sql.nodes import Node, constant, divide, substring
from executors.sql.schema import DATED
from executors.sql.scopes.scope import Aspect, Operand, Scope, no_words
from executors.sql.translations import ASPECT_TRANSLATIONS, FUNCTION_TRANSLATIONS
from executors.values.typed import Type

_SLICES = {"year": (0, 4), "month": (5, 7), "day": (8, 10), "hour": (11, 13), "minute": (14, 16), "second": (17, 29)}


def _part(unit: str, scope: Scope, column: Operand) -> Node:
    if column.type in DATED:
        return Calendar(scope.dialect).part(unit, column.date_sql)
    return exp.Nullif(this=_digits(column.key_sql, unit), expression=exp.convert(0))


def _quarter(scope: Scope, column: Operand) -> Node:
    if column.type in DATED:
        return Calendar(scope.dialect).quarter(column.date_sql)
    return Calendar(scope.dialect).quarter_of(_part("month", scope, column))


def _hour(scope: Scope, column: Operand) -> Node:
    if column.type not in DATED:
        return _digits(_with_time(column), "hour")
    needs_time = column.type is Type.DATE or not column.traits  # PostgreSQL finds no hour in a DATE.
    moment = exp.cast(column.key_sql, "TIMESTAMP") if needs_time and scope.dialect == "postgres" else column.date_sql
    return Calendar(scope.dialect).part("hour", moment)


def _weekday(scope: Scope, aspect: Aspect, column: Operand) -> Node:
    if aspect is Aspect.WORDS:
        raise no_words(f"the weekday of {column.name}")
    calendar = Calendar(scope.dialect)
    return (calendar.weekday if aspect is Aspect.KEY else calendar.weekday_name)(_date(scope, column))


def _year_month(scope: Scope, column: Operand) -> Node:
    if column.type in DATED:
        return Calendar(scope.dialect).year_month(column.date_sql)
    return exp.case().when(_knows(column, "year", "month"), substring(column.key_sql, 0, 7))


def _year_quarter(scope: Scope, column: Operand) -> Node:
    if column.type in DATED:
        year = Calendar(scope.dialect).year(column.date_sql)
    else:
        year = exp.case().when(_knows(column, "year"), substring(column.key_sql, 0, 4))
    return _joined(_joined(year, constant("-Q")), exp.paren(_quarter(scope, column)))


def _days_between(scope: Scope, start: Operand, end: Operand) -> Node:
    return Calendar(scope.dialect).days_between(_date(scope, start), _date(scope, end))


def _hours_between(scope: Scope, start: Operand, end: Operand) -> Node:
    if start.type in DATED and end.type in DATED:
        seconds = Calendar(scope.dialect).seconds_between(start.date_sql, end.date_sql)
    else:
        seconds = _days_between(scope, start, end) * 86400.0 + (_seconds(end) - _seconds(start))
    return divide(seconds, exp.convert(3600))


def _date(scope: Scope, column: Operand) -> Node:
    """As the engine's own date. It is NULL unless the cell names a day that exists."""
    if column.type in DATED:
        return column.date_sql
    calendar, day = Calendar(scope.dialect), _digits(column.key_sql, "day")
    date = calendar.add_days(calendar.date_of(_joined(substring(column.key_sql, 0, 8), constant("01"))), day - 1)
    exists = calendar.part("day", date).eq(day)
    return exp.case().when(_knows(column, "year", "month"), exp.case().when(exists, date))


def _knows(column: Operand, *units: str) -> Node:
    return exp.and_(*(_digits(column.key_sql, unit) > 0 for unit in units))


def _seconds(column: Operand) -> Node:
    text = _with_time(column)
    return _digits(text, "hour") * 3600 + _digits(text, "minute") * 60 + _digits(text, "second")


def _with_time(column: Operand) -> Node:
    text = Calendar(column.scope.dialect).text(column.key_sql) if column.type in DATED else column.key_sql
    return exp.case().when(exp.Length(this=text.copy()) > 10, text).else_(_joined(text, constant(" 00:00:00")))


def _digits(text: Node, unit: str) -> Node:
    return exp.cast(substring(text, *_SLICES[unit]), "DOUBLE" if unit == "second" else "INT")


def _joined(text: Node, more: Node) -> Node:
    return exp.DPipe(this=text.copy(), expression=more)


FUNCTION_TRANSLATIONS.update(
    {
        times.year: partial(_part, "year"),
        times.quarter: _quarter,
        times.month: partial(_part, "month"),
        times.day: partial(_part, "day"),
        times.hour: _hour,
        times.year_quarter: _year_quarter,
        times.year_month: _year_month,
        times.date_of: lambda scope, column: Calendar(scope.dialect).date_of(_date(scope, column)),
        times.days_between: _days_between,
        times.hours_between: _hours_between,
    }
)
ASPECT_TRANSLATIONS[times.weekday] = _weekday
