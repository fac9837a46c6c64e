"""Columns that are worked out from others."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

from executors.tables.column import Column, Kind
from executors.tables.rows import Rows
from executors.tables.traits import Traits
from executors.values.printing import render
from executors.values.types import Duration, Value

T = TypeVar("T")
Positions: TypeAlias = Sequence[int | None]
"""Rows of a table. None stands for no row."""


def take(items: Sequence[T], positions: Positions) -> list[T | None]:
    return [None if position is None else items[position] for position in positions]


def all_rows(size: int) -> Rows:
    return (1 << size) - 1


class Computed(Column):
    """Numbers, dates or text, made by a function. Only weekdays have values that differ from their keys."""

    def __init__(self, kind: Kind, values: list[Any], keys: list[Any] | None = None, traits: Traits | None = None):
        self.name, self.body, self._kind, self._date_indexes = "", all_rows(len(values)), kind, {}
        self.values, self.traits = values, traits
        self.keys = keys or (values if kind is Kind.NUMBER else [None] * len(values))

    @cached_property
    def cells(self) -> list[str]:  # type: ignore[override]
        return list(map(render, self.values))


def numbers(values: list[Any], places: int | None = None, *, is_clock: bool = False) -> Computed:
    """With `places`, they are exact and have at most that many decimal places."""
    return Computed(Kind.NUMBER, values, traits=Traits(places=places, is_clock=is_clock))


def dates(keys: list[Any], traits: Traits | None = None) -> Computed:
    values = [key and str(key).removesuffix(" 00:00:00") for key in keys]
    return Computed(Kind.DATE, values, keys, traits)


class Gathered(Column):
    """Another column's cells at some of its rows, in any order and with repeats."""

    def __init__(self, source: Column, positions: Positions, body: Rows | None = None) -> None:
        self.source, self.positions = source, positions
        self.name, self.traits, self._kind, self._date_indexes = source.name, source.traits, source.kind, {}
        self.body = all_rows(len(positions)) if body is None else body
        self.is_clock = source.is_clock

    @cached_property
    def cells(self) -> list[str]:  # type: ignore[override]
        return [cell or "" for cell in take(self.source.cells, self.positions)]

    @cached_property
    def keys(self) -> list[Any]:
        return take(self.source.keys, self.positions)

    @cached_property
    def values(self) -> list[Value]:
        return self.keys if self.kind is Kind.NUMBER else take(self.source.values, self.positions)


def printable(column: Column) -> Sequence[Any]:
    """Its values, with the seconds that were worked out from times marked as times."""
    if column.kind is Kind.NUMBER and column.is_clock:
        return [key if key is None else Duration(key) for key in column.keys]
    return column.values


def order_of(column: Column) -> list[Any]:
    """What each cell is sorted by: its number or date, or its text."""
    return column.values if column.kind is Kind.TEXT else column.keys


def in_order(positions: list[int], columns: Sequence[tuple[Column, bool]]) -> list[int]:
    """Sorted by each column in turn, up or down. Empty cells come last either way, and ties keep their order."""
    for column, descends in reversed(columns):
        order = order_of(column)
        filled = sorted((i for i in positions if order[i] is not None), key=order.__getitem__, reverse=descends)
        positions = filled + [i for i in positions if order[i] is None] if len(filled) < len(positions) else filled
    return positions
