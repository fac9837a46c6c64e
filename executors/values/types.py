"""The values that cells and programs hold."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias


class Date(NamedTuple):
    """A date that may be partial: 0 stands for an unknown part."""

    year: int = 0
    month: int = 0
    day: int = 0

    def __str__(self) -> str:
        return f"{self.year:04}-{self.month:02}-{self.day:02}"

    @property
    def known(self) -> slice:
        """The parts from the first known one to the last."""
        parts = [i for i, part in enumerate(self) if part]
        return slice(parts[0], parts[-1] + 1)


class Moment(NamedTuple):
    """The key of a date with a time of day. It is ordered by all its parts, and compared with a `Date` by its day."""

    year: int
    month: int
    day: int
    seconds: float

    def __str__(self) -> str:
        minutes, seconds = divmod(self.seconds, 60)
        return f"{Date(*self[:3])} {minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:012.9f}".rstrip("0").rstrip(".")


@dataclass(frozen=True, slots=True)
class Phrase:
    """Matches the cells that contain these words in a row, whatever their case, accents or plurals."""

    text: str


class Duration(float):
    """Seconds that print as a time, such as 3:02.5."""

    __slots__ = ()


Bound: TypeAlias = float | Date | Moment
"""What an ordered column is compared with."""
Literal: TypeAlias = str | Phrase | float | Date | Moment
"""What a filter looks for. A string is a whole cell, to the letter."""
Value: TypeAlias = str | float | tuple[str | float | None, ...] | None
"""A tuple is a row of a result with several columns."""
Denotation: TypeAlias = tuple[Value, ...]
"""A program's result, in row order and with duplicates. None is an empty cell or an aggregate of nothing."""


class Relation(tuple[Any, ...]):
    """A denotation whose values are all rows, even if they have one cell. Its repeats and empty cells are meant."""

    headers: tuple[str, ...] = ()
    ranks: tuple[int, ...] | None = None
    """If it is sorted, each row's place. Rows that tie have the same one."""
    spare: tuple[Any, ...] = ()
    """Rows that tie with the last one, and that a limit cut off."""
    all_tie: bool = False
    """Whether its sort told no two rows apart."""
