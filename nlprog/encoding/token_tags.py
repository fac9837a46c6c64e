"""What the encoder is told about each token besides its text. A stored model knows these names: never rename one."""

from enum import IntEnum
from typing import Any, NamedTuple

from executors.tables.column import Column
from executors.tables.rows import pick
from executors.values.types import Value
from nlprog.support.caches import table_cache

PLACES = ("first", "second", "later")
"""Of a column in its table."""


class Segment(IntEnum):
    QUESTION = 0
    HEADER = 1
    CELL = 2


class Repeats(IntEnum):
    NONE = 0
    SOME = 1
    MANY = 2
    """Each value stands twice, on average."""


class Order(IntEnum):
    UNSORTED = 0
    ASCENDING = 1
    DESCENDING = 2


class Shape(NamedTuple):
    has_blanks: int
    repeats: Repeats
    order: Order


@table_cache(1 << 12)
def shape_of(column: Column) -> Shape:
    values = pick(column.values, column.body & ~column.blanks)
    keys = pick(column.keys, column.body & column.by_key.keyed)
    return Shape(int(bool(column.blanks & column.body)), _repeats(values), _order(keys))


def _repeats(values: list[Value]) -> Repeats:
    distinct = len(set(values))
    if not values:
        return Repeats.SOME  # As released models were trained.
    if distinct == len(values):
        return Repeats.NONE
    return Repeats.MANY if 2 * distinct <= len(values) else Repeats.SOME


def _order(keys: list[Any]) -> Order:
    if len(set(keys)) < 2:
        return Order.UNSORTED
    if keys == sorted(keys):
        return Order.ASCENDING
    return Order.DESCENDING if keys == sorted(keys, reverse=True) else Order.UNSORTED
