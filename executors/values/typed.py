"""Values that come with types, as text that loses nothing."""

import datetime
import json
import math
from decimal import Decimal
from enum import Enum

_MICROSECOND = datetime.timedelta(microseconds=1)


class Type(Enum):
    """What a source says that a column holds. All but the first two are also the column's type in SQL."""

    TEXT = "TEXT"
    NUMBER = "NUMBER"
    BOOLEAN = "BOOLEAN"
    DATE = "DATE"
    TIMESTAMP = "TIMESTAMP"
    TIME = "TIME"
    INTERVAL = "INTERVAL"


def type_of(value: object) -> Type:
    match value:
        case bool():
            return Type.BOOLEAN
        case int() | float() | Decimal():
            return Type.NUMBER
        case datetime.datetime():
            return Type.TEXT if value.tzinfo else Type.TIMESTAMP
        case datetime.date():
            return Type.DATE
        case datetime.time():
            return Type.TEXT if value.tzinfo else Type.TIME
        case datetime.timedelta():
            return Type.INTERVAL
    return Type.TEXT


def value_text(value: object) -> str:
    """An empty cell for None and NaN."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case float():
            return "" if math.isnan(value) else float.__repr__(value).removesuffix(".0")
        case Decimal():
            return "" if value.is_nan() else f"{value:f}" if abs(value.adjusted()) < 80 else str(value)
        case datetime.datetime() if value != value:  # pandas' NaT
            return ""
        case datetime.datetime() | datetime.time() if not value.tzinfo:
            text = str(value).removesuffix(" 00:00:00")
            return text.rstrip("0") if "." in text else text
        case datetime.timedelta():
            return duration_text(Decimal(value // _MICROSECOND).scaleb(-6))
        case bytes():
            return value.decode(errors="backslashreplace")
        case list() | tuple() if not any(isinstance(item, list | tuple | dict) for item in value):
            return ", ".join(map(value_text, value))
        case list() | tuple() | dict():
            return json.dumps(value, ensure_ascii=False, default=value_text, skipkeys=True)
    return str(value)


def duration_text(seconds: Decimal) -> str:
    """As in "30 days", "1 day 2:00:00" or "-26:00:00"."""
    days, rest = divmod(seconds, 86400) if seconds > 0 else (0, abs(seconds))
    hours, minutes = divmod(int(rest) // 60, 60)
    clock = f"{hours}:{minutes:02}:{rest % 60:012.9f}".rstrip("0").rstrip(".")
    if not days:
        return f"-{clock}" if seconds < 0 else clock
    whole = "1 day" if days == 1 else f"{days} days"
    return f"{whole} {clock}" if rest else whole
