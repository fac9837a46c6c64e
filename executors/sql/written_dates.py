"""Columns of text whose dates every engine can read without a helper column."""

from typing import NamedTuple

from executors.tables.column import Column
from executors.values.typed import Type

_DAY = r"[1-9][0-9]{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])"
_MINUTE = r"(?:[01][0-9]|2[0-3]):[0-5][0-9]"
_MAY_NOT_EXIST = r"[-/](?:02[-/](?:29|3)|(?:0[469]|11)[-/]31)"


class DateFormat(NamedTuple):
    pattern: str
    type: Type
    is_iso: bool
    """Whether its text compares with that of an ISO date as the dates themselves do."""


_FORMATS = (
    DateFormat(_DAY, Type.DATE, is_iso=True),
    DateFormat(f"{_DAY} {_MINUTE}:[0-5][0-9]", Type.TIMESTAMP, is_iso=True),
    DateFormat(_DAY.replace(")-", ")/").replace("}-", "}/"), Type.DATE, is_iso=False),
    DateFormat(rf"{_DAY}(?:[ T]{_MINUTE}(?::[0-5][0-9](?:\.0+)?Z?)?)?", Type.TIMESTAMP, is_iso=False),
)


def date_format(column: Column) -> DateFormat | None:
    """The one that all its filled cells have, if there is one."""
    empty = column.by_value[None]
    if column.by_key[None] != empty or (not column.traits and column.rows_holding(_MAY_NOT_EXIST)):
        return None
    filled = column.rows_holding("^(?s:.)")
    # The lenient reading, which has no traits, ignores times of day.
    formats = (known for known in _FORMATS if column.traits or known.type is Type.DATE)
    return next((known for known in formats if column.rows_holding(f"^{known.pattern}$") == filled), None)
