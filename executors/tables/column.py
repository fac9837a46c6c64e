"""A typed column. Its kind, keys and indexes are worked out when first needed."""

import re
import sys
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import compress, count, repeat
from typing import Any

from executors.tables.rows import Index, Rows, bitset, pick
from executors.tables.traits import PLACEHOLDERS, Traits, is_missing
from executors.values.prose.dates import first_date, is_day_first
from executors.values.prose.numbers import NUMBER, first_number, is_plain_number
from executors.values.prose.units import in_one_unit
from executors.values.text import words
from executors.values.types import Bound, Date, Literal, Moment, Phrase, Value


class Kind(IntEnum):
    TEXT = 0
    NUMBER = 1
    """Every filled cell is a plain number, and the column holds numbers."""
    MEASURE = 2
    """Text that is ordered and added by each cell's number, such as "12 km" or "3:02"."""
    DATE = 3
    """Text that is ordered by each cell's date."""


NUMERIC = frozenset({Kind.NUMBER, Kind.MEASURE})
_DATED = frozenset({Kind.DATE})
_TEXTUAL = frozenset(Kind) - {Kind.NUMBER}


class Column:
    """A reader gives it its kind, keys and traits. Without one, a cell's first number or date is its key."""

    traits: Traits | None = None

    def __init__(self, name: str, cells: Sequence[str], body: Rows, kind: Kind | None = None) -> None:
        self.name = name
        self.cells = cells
        """The text of each cell; "" when empty."""
        self.body = body
        """The table's rows, less its total rows."""
        self._kind = kind
        self._date_indexes: dict[tuple[int, int], Index] = {}

    def with_keys(self, keys: list[Any], traits: Traits | None) -> "Column":
        column = Column(self.name, self.cells, self.body, self.kind)
        column.keys, column.traits = keys, traits
        return column

    def subset(self, rows: Rows) -> "Column":
        column = Column(self.name, self.cells_at(rows), (1 << (rows & self.body).bit_count()) - 1, self.kind)
        return column.with_keys(self._keys_of(rows), self.traits) if self.traits else column

    def _keys_of(self, rows: Rows) -> list[Any]:
        return pick(self.keys, rows)

    @cached_property
    def kind(self) -> Kind:
        if self._kind is not None:
            return self._kind
        filled = set(self.cells[: self.body.bit_length()]) - PLACEHOLDERS - {""}
        if filled and all(map(is_plain_number, filled)):
            return Kind.NUMBER
        if 2 * sum(bool(date and date.month) for date in map(first_date, filled)) > len(filled):
            return Kind.DATE
        if 2 * sum(first_number(cell) is not None for cell in filled) > len(filled):
            return Kind.MEASURE
        return Kind.TEXT

    @cached_property
    def keys(self) -> list[Any]:
        """What each cell is ordered by: a `Date` or a `Moment` in a date column, else a float; None if it has none."""
        if self.kind is Kind.TEXT:
            return [None] * len(self.cells)
        distinct = list(dict.fromkeys(self.cells))
        keys: Iterable[object]
        if self.kind is Kind.DATE:
            keys = map(first_date, distinct, repeat(is_day_first(distinct)))
        else:
            keys = in_one_unit(distinct)
        key_of = dict(zip(distinct, keys, strict=True))
        return [key_of[cell] for cell in self.cells]

    @cached_property
    def is_clock(self) -> bool:
        """Whether the numbers are times such as 3:02.5, counted in seconds."""
        if self.traits or self.kind is not Kind.MEASURE:
            return bool(self.traits and self.traits.is_clock)
        matches = [match for match in map(NUMBER.search, set(self.cells)) if match]
        return 2 * sum(bool(match["clock"]) for match in matches) > len(matches)

    @property
    def places(self) -> int | None:
        """How many decimal places its numbers have, if they add up exactly."""
        return self.traits.places if self.traits else None

    @cached_property
    def unread(self) -> Rows:
        """The rows whose cell should be a number or a date, and was not understood."""
        if not self.traits or self.kind in (Kind.TEXT, Kind.NUMBER):
            return 0
        cells = set(self.cells_at(self.by_key[None]))
        return self.by_value.any_of(cell for cell in cells if not is_missing(cell))

    @cached_property
    def amounts(self) -> list[Any]:
        """What each cell adds to a sum: its key, unless a benchmark's loader sets these to mimic its own engine."""
        return self.keys

    @cached_property
    def values(self) -> list[Value]:
        """What each cell gives as an answer."""
        return self.keys if self.kind is Kind.NUMBER else [cell or None for cell in self.cells]

    @cached_property
    def by_key(self) -> Index:
        return Index(self.keys)

    @cached_property
    def by_value(self) -> Index:
        return self.by_key if self.kind is Kind.NUMBER else Index(self.values)

    @cached_property
    def blanks(self) -> Rows:
        """The rows whose cell is empty or a placeholder."""
        return self.by_value.any_of(self.by_value.positions.keys() & {None, *PLACEHOLDERS})

    @cached_property
    def commonest(self) -> Rows:
        """The rows of the value that most rows have."""
        positions = max(self.by_value.positions.values(), key=len, default=[])
        return bitset(positions, len(self.cells))

    @cached_property
    def spaced_words(self) -> dict[str, str]:
        """Each distinct text cell's folded words, with a space before and after each."""
        return {cell: spaced(words(cell)) for cell in self.by_value.positions if isinstance(cell, str)}

    @cached_property
    def cells_by_word(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for cell, text in self.spaced_words.items():
            for word in dict.fromkeys(text.split()):
                index.setdefault(word, []).append(cell)
        return index

    @cached_property
    def cells_by_initials(self) -> dict[str, str]:
        """Cells with three to five capitalised words, such as "New York City", by their lower-cased initials."""
        capitals = ((cell, [w[0] for w in cell.split() if w[0].isupper()]) for cell in self.spaced_words)
        return {"".join(letters).lower(): cell for cell, letters in capitals if 3 <= len(letters) <= 5}

    @cached_property
    def _sorted_words(self) -> list[str]:
        return sorted(self.cells_by_word)

    def drop_indexes(self) -> None:
        """Free most of the column's memory. They are built again if they are needed."""
        for name in ("by_key", "by_value", "spaced_words", "cells_by_word", "cells_by_initials", "_sorted_words"):
            vars(self).pop(name, None)

    def words_starting(self, prefix: str) -> list[str]:
        known = self._sorted_words
        return known[bisect_left(known, prefix) : bisect_left(known, prefix + chr(sys.maxunicode))]

    def containing(self, phrase: Sequence[str]) -> list[str]:
        """The distinct cells in which these folded words stand in a row."""
        if phrase[-1] not in self.cells_by_word:
            return []
        text = spaced(phrase)
        return [cell for cell in self.cells_by_word[phrase[-1]] if text in self.spaced_words[cell]]

    def ordering(self, bound: Bound) -> tuple[Index, Any]:
        """The index and key that compare cells with `bound`. Dates compare on the parts that `bound` knows."""
        if not isinstance(bound, Date):
            return self.by_key, bound
        parts = bound.known
        if (parts.start, parts.stop) not in self._date_indexes:
            keys = [date[parts] if date and date[parts.start] else None for date in self.keys]
            self._date_indexes[parts.start, parts.stop] = Index(keys)
        return self._date_indexes[parts.start, parts.stop], bound[parts]

    def near(self, question: str, stop_words: Collection[str]) -> "Column":
        """A column that holds at least the cells which the question quotes."""
        return self

    def cells_at(self, rows: Rows) -> list[str]:
        return pick(self.cells, rows)

    def rows_holding(self, pattern: str) -> Rows:
        """The rows whose cell has a match for a regular expression."""
        return bitset(compress(count(), map(re.compile(pattern).search, self.cells)), len(self.cells))

    def keys_at(self, rows: Rows) -> list[Any]:
        return pick(self.keys, rows & self.by_key.keyed)

    def values_at(self, rows: Rows) -> list[Any]:
        return pick(self.values, rows & self.by_value.keyed)

    def matching(self, literal: Literal) -> Rows:
        if isinstance(literal, str):
            return self.by_value[literal]
        if isinstance(literal, float):
            return self.by_key[literal]
        if isinstance(literal, Phrase):
            return self.by_value.any_of(self.containing(words(literal.text)))
        index, key = self.ordering(literal)
        return index[key]


def kinds_taking(literal: Literal) -> frozenset[Kind]:
    """The kinds of column that `literal` can be compared with."""
    if isinstance(literal, float):
        return NUMERIC
    if isinstance(literal, Date | Moment):
        return _DATED if any(literal) else frozenset()
    return _TEXTUAL if isinstance(literal, str) or words(literal.text) else frozenset()


def spaced(phrase: Sequence[str]) -> str:
    return f" {' '.join(phrase)} "
