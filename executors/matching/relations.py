"""Answers that are relations, as a query returns them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import groupby, islice, product
from typing import Any, TypeAlias

from executors.matching.answers import Overlap
from executors.tables.table import Table
from executors.values.numbers import denoise
from executors.values.printing import render
from executors.values.typed import value_text
from executors.values.types import Denotation, Value

Cell: TypeAlias = str | float | None
PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")
_TRUTHS = {"true": "yes", "false": "no"}
_MAX_ARRANGEMENTS = 100


@lru_cache(maxsize=1 << 18, typed=True)
def comparable(value: Any) -> Cell:
    """A cell as it is compared: a number, to nine digits unless it is whole; text in lower case; or None if empty."""
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        text = value_text(value).strip().casefold().removesuffix(" 00:00:00")
        if not PLAIN_NUMBER.fullmatch(text):
            return _TRUTHS.get(text, text) or None
        value = text
    number = float(value)
    return number if number.is_integer() else float(f"{denoise(number):.9g}")


class RelationAnswer:
    """Rows that must all be there, each as often as here, under some order of the columns.

    If they are `ordered`, a result may still differ among rows that tie in its own sort, as SQL's may. A sort in
    which all rows tie gets no such allowance, or it would match any row in any order.
    """

    is_grouped = True
    copies: Sequence[tuple[Table, "RelationAnswer"]] = ()
    """Other databases like the question's, each with the answer there. A right program gives those too."""

    def __init__(
        self, rows: Sequence[Sequence[object]], ordered: bool | None = False, width: int | None = None
    ) -> None:
        """`ordered` is None if nobody has said. `width` is how many columns an answer without rows has, if known."""
        self._given, self.ordered = rows, ordered
        self.rows = [tuple(map(comparable, row)) for row in rows]
        self.width = len(rows[0]) if rows else width
        self.columns = [frozenset(column) for column in zip(*self.rows, strict=True)]
        self.is_number = len(rows) == self.width == 1 and isinstance(self.rows[0][0], float)

    def __repr__(self) -> str:
        return f"RelationAnswer({self.rows}, {self.ordered}, {self.width}){[answer for _, answer in self.copies] or ''}"

    @property
    def written(self) -> list[str | list[str]]:
        rows = [[render(cell) if isinstance(cell, float) else value_text(cell) for cell in row] for row in self._given]
        return [row[0] if len(row) == 1 else row for row in rows]

    def matches(self, denotation: Denotation) -> bool:
        if len(denotation) != len(self.rows) or not denotation:
            width = len(getattr(denotation, "headers", ()))
            return not denotation and not self.rows and (not width or self.width in (None, width))
        rows, spare = _as_rows(denotation), _as_rows(getattr(denotation, "spare", ()))
        ranks = getattr(denotation, "ranks", None) or range(len(rows))
        if getattr(denotation, "all_tie", False):
            ranks, spare = range(len(rows)), []
        return any(
            self._is_same(_arranged(rows, order), ranks, _arranged(spare, order))
            for order in self._arrangements(rows + spare)
        )

    def matches_exactly(self, denotation: Denotation) -> bool:
        """Whether it has these very rows, with no allowance for ties or for the order of columns."""
        rows = _as_rows(denotation)
        return rows == self.rows if self.ordered else Counter(rows) == Counter(self.rows)

    def overlap(self, denotation: Denotation) -> Overlap:
        shared = (Counter(_as_rows(denotation)) & Counter(self.rows)).total()
        return Overlap(len(self.rows) if self.matches(denotation) else shared, len(denotation), len(self.rows))

    def admits(self, value: Value) -> bool:
        return isinstance(value, tuple) or any(comparable(value) in column for column in self.columns)

    def _arrangements(self, rows: list[tuple[Cell, ...]]) -> Iterator[tuple[int, ...]]:
        """Orders of a result's columns in which each has all the values of the answer's."""
        given = list(map(frozenset, zip(*rows, strict=True)))
        if len(given) == self.width:
            places = [
                sorted((j for j, column in enumerate(given) if wanted <= column), key=i.__ne__)
                for i, wanted in enumerate(self.columns)
            ]
            yield from (order for order in islice(product(*places), _MAX_ARRANGEMENTS) if len(set(order)) == len(order))

    def _is_same(self, rows: list[tuple[Cell, ...]], ranks: Sequence[int], spare: list[tuple[Cell, ...]]) -> bool:
        if rows == self.rows:
            return True
        if not self.ordered:
            sure = Counter(row for row, rank in zip(rows, ranks, strict=True) if rank != ranks[-1])
            return sure <= Counter(self.rows) <= Counter(rows + spare)
        start = 0
        for _, tied in groupby(ranks):
            end = start + len(list(tied))
            if not Counter(self.rows[start:end]) <= Counter(rows[start:end] + (spare if end == len(rows) else [])):
                return False
            start = end
        return True


def _as_rows(values: Sequence[Any]) -> list[tuple[Cell, ...]]:
    return [tuple(map(comparable, value if isinstance(value, tuple) else (value,))) for value in values]


def _arranged(rows: list[tuple[Cell, ...]], order: tuple[int, ...]) -> list[tuple[Cell, ...]]:
    return rows if order == tuple(range(len(order))) else [tuple(row[i] for i in order) for row in rows]
