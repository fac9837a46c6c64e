"""One column of a result."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any


class ValueType(Enum):
    TEXT = auto()
    BOOLEAN = auto()
    INTEGER = auto()
    DECIMAL = auto()
    """All its values have the same number of places."""
    FLOAT = auto()
    DATE = auto()
    TIMESTAMP = auto()
    """In UTC if the cells have time zones, and otherwise naive."""
    TIME = auto()
    DURATION = auto()


NUMBERS = frozenset({ValueType.INTEGER, ValueType.DECIMAL, ValueType.FLOAT})
QUANTITIES = NUMBERS | {ValueType.DURATION}


@dataclass(frozen=True)
class ResultColumn:
    name: str
    type: ValueType
    values: list[Any]
    """One for each row of the answer. None is an empty cell."""
    is_key: bool = False
    """Whether the rows were grouped by it, so that even its numbers are labels and not figures."""
