"""SQL's constants, as the values that a column is compared with."""

import datetime
import re
from decimal import Decimal, InvalidOperation

from sqlglot import exp

from executors.errors import InputError
from executors.tables.column import Column, Kind
from executors.values.numbers import MAX_DIGITS, as_number
from executors.values.text import words
from executors.values.types import Date, Literal, Moment
from nlprog.linking.catalog import is_affirmative

_PERIOD = re.compile(r"([12][0-9]{3})(?:-(0[1-9]|1[0-2]))?")


def number_in(node: exp.Expr) -> float | None:
    node = node.unnest()
    if isinstance(node, exp.Neg):
        size = number_in(node.this)
        return -size if size else size
    if not isinstance(node, exp.Literal) or node.is_string:
        return None
    try:
        decimal = Decimal(node.name)
    except InvalidOperation:
        raise InputError(f"{node.name} is not a number") from None
    if abs(decimal.adjusted()) >= MAX_DIGITS or len(decimal.as_tuple().digits) > MAX_DIGITS:
        raise InputError(f"a number has at most {MAX_DIGITS} digits")
    return as_number(decimal)


def is_constant(node: exp.Expr) -> bool:
    node = node.unnest()
    if isinstance(node, exp.Cast) and node.to.is_type("date", "datetime", "timestamp"):
        return bool(node.this.is_string)
    return isinstance(node, exp.Boolean | exp.Null) or node.is_string or number_in(node) is not None


def literals_of(node: exp.Expr, column: Column) -> list[Literal]:
    """One value, or for TRUE and FALSE each of the column's spellings of it."""
    node = node.unnest()
    if not is_constant(node):
        raise InputError(f"expected a number, a 'text' or a date, not {node.sql()}")
    if isinstance(node, exp.Null):
        raise InputError("nothing equals NULL; write IS NULL or IS NOT NULL")
    if isinstance(node, exp.Boolean):
        return flags(column, node.this)
    if (number := number_in(node)) is not None:
        return [number]
    text = node.this.name if isinstance(node, exp.Cast) else node.name
    if column.kind is Kind.DATE or isinstance(node, exp.Cast):
        return [_date(text, column)]
    if column.kind is not Kind.NUMBER and not column.matching(text) and (cells := cells_spelled(text, column)):
        raise InputError(f"no cell of {column.name} is {text!r}; did you mean {cells[0]!r}?")
    return [text]


def flags(column: Column, wanted: bool) -> list[Literal]:
    cells = [cell for cell in dict.fromkeys(column.values) if isinstance(cell, str | float)]
    if any(is_affirmative(cell) is None for cell in cells):
        raise InputError(f"{column.name} holds more than true and false, so compare it with a value")
    usual = float(wanted) if column.kind is Kind.NUMBER else str(wanted).lower()
    return [cell for cell in cells if is_affirmative(cell) is wanted] or [usual]


def cells_spelled(text: str, column: Column) -> list[str]:
    """The cells that are this text in any case."""
    holding = column.containing(words(text)) if words(text) else []
    return [cell for cell in holding if cell.casefold() == text.casefold()]


def _date(text: str, column: Column) -> Date | Moment:
    if period := _PERIOD.fullmatch(text):
        return Date(int(period[1]), int(period[2] or 0))
    try:
        moment = datetime.datetime.fromisoformat(text)
    except ValueError:
        moment = None
    if not moment or moment.tzinfo:
        raise InputError(f"write the date {text!r} as '2024-03-31' or '2024-03-31 09:30:00'")
    seconds = 3600 * moment.hour + 60 * moment.minute + moment.second + moment.microsecond / 1e6
    if seconds or (":" in text and isinstance(next(filter(None, column.keys), None), Moment)):
        return Moment(moment.year, moment.month, moment.day, seconds)
    return Date(moment.year, moment.month, moment.day)
