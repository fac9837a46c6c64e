"""What a database offers any question: its tables and columns by their plain names, and the ways to join them."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from executors.tables.column import Column, Kind
from executors.tables.database import Database, Key
from executors.values.text import words
from nlprog.linking.question import STOP_WORDS
from nlprog.support.caches import table_cache

MAX_PATH = 4
"""Keys in a row."""
_WORD_BREAK = re.compile(
    r"_+|(?<=[a-z])\.(?=[A-Za-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{2})(?=\d)"
)
MAX_FEW_VALUES = 12
_MIN_SERIAL = 5
_FLAGS = dict.fromkeys(("yes", "y", "t", "true", "1"), True) | dict.fromkeys(("no", "n", "f", "false", "0"), False)
_NAMING = frozenset(words("name title"))


class Purpose(IntEnum):
    """What an item is for. A stored model knows these names: never rename one."""

    TABLE = 0
    PLAIN = 1
    NAME = 2
    """A column that says what its rows are called."""
    IDENTITY = 3
    """A column that a key points to."""
    REFERENCE = 4
    """A column of a key."""


class Item(NamedTuple):
    """A table, or one of its columns."""

    table: int
    column: Column | None
    caption: str
    words: tuple[str, ...]
    """The caption's, folded."""
    purpose: Purpose
    repeats: bool = False
    few_values: tuple[str | float, ...] = ()
    """All the values of a column of categories or flags."""

    is_serial: bool = False
    """Whether its numbers only tell rows apart, as order numbers do."""

    @property
    def is_flag(self) -> bool:
        return 0 < len(self.few_values) <= 2 and all(is_affirmative(value) is not None for value in self.few_values)


class Join(NamedTuple):
    """A table to start from, and one way to each table that its keys lead to."""

    root: int
    paths: dict[int, tuple[Key, ...]]
    reach: int
    """The tables of `paths`, as bits."""
    via: Key | None
    """The key that it takes, where the root's usual join takes another."""


class Catalog:
    def __init__(self, database: Database) -> None:
        self.database, self.tables = database, list(database.tables)
        self.positions = {name: position for position, name in enumerate(self.tables)}
        self.items = [item for name in self.tables for item in self._items(name)]
        """Each table, and then its columns."""
        self.usual_joins = [self._join(root, None) for root in range(len(self.tables))]
        self.joins = [join for usual in self.usual_joins for join in (usual, *self._other_joins(usual))]
        self.neighbours = [0] * len(self.tables)
        """For each table, those that a key joins to it, as bits."""
        for key in database.keys:
            child, parent = self.positions[key.child], self.positions[key.parent]
            self.neighbours[child] |= 1 << parent
            self.neighbours[parent] |= 1 << child

    @staticmethod
    @table_cache(1 << 10)
    def of(database: Database) -> "Catalog":
        return Catalog(database)

    def keys_used(self, join: Join, tables: int) -> frozenset[Key]:
        """Those on the way to some tables, which are given as bits."""
        return frozenset(key for table, path in join.paths.items() if tables >> table & 1 for key in path)

    def _items(self, name: str) -> Iterator[Item]:
        database, table = self.database, self.positions[name]
        references = {column for key in database.keys if key.child == name for column in key.columns}
        identities = {column for key in database.keys if key.parent == name for column in key.parent_columns}
        caption = database.captions.get((name, "")) or plain_name(name)
        yield Item(table, None, caption, _content(caption), Purpose.TABLE)
        for column in database.tables[name].columns:
            caption = database.captions.get((name, column.name)) or plain_name(column.name)
            purpose = Purpose.PLAIN if _NAMING.isdisjoint(words(caption)) else Purpose.NAME
            if column.name in identities or column.name in references:
                purpose = Purpose.IDENTITY if column.name in identities else Purpose.REFERENCE
            values = column.by_value.ascending
            repeats = len(values) < column.by_value.keyed.bit_count()
            is_serial = _is_serial(column, caption, is_first=column is database.tables[name].columns[0] and not repeats)
            few = _few(values, column, repeats)
            yield Item(table, column, caption, _content(caption), purpose, repeats, few, is_serial)

    def _join(self, root: int, via: Key | None) -> Join:
        """The shortest way to each table, but that the parent of `via` is reached only by it."""
        paths: dict[int, tuple[Key, ...]] = {root: ()}
        for table in (queue := [root]):
            for key in self.database.keys:
                parent = self.positions[key.parent]
                is_open = not via or key == via or key.parent != via.parent
                if key.child == self.tables[table] and parent not in paths and is_open and len(paths[table]) < MAX_PATH:
                    paths[parent] = (*paths[table], key)
                    queue.append(parent)
        return Join(root, paths, sum(1 << table for table in paths), via)

    def _other_joins(self, usual: Join) -> Iterator[Join]:
        taken = self.keys_used(usual, usual.reach)
        for key in self.database.keys:
            to_child = usual.paths.get(self.positions[key.child])
            if key not in taken and to_child is not None and len(to_child) < 2:
                join = self._join(usual.root, key)
                if key in self.keys_used(join, join.reach):
                    yield join


def is_affirmative(value: object) -> bool | None:
    """Whether a flag's value says yes; None if it is no such value."""
    return _FLAGS.get(str(value).lower().removesuffix(".0"))


def _is_serial(column: Column, caption: str, *, is_first: bool) -> bool:
    """An id by its name, or a first column that counts up."""
    if column.kind is not Kind.NUMBER or words(caption)[-1:] == ("id",):
        return words(caption)[-1:] == ("id",)
    numbers = column.by_key.ascending
    is_dense = len(numbers) >= _MIN_SERIAL and numbers[-1] - numbers[0] < 1.25 * len(numbers)
    return is_first and is_dense and all(number.is_integer() for number in numbers)


def _few(values: Sequence[Any], column: Column, repeats: bool) -> tuple[Any, ...]:
    if len(values) > MAX_FEW_VALUES:
        return ()
    is_flag = len(values) <= 2 and all(is_affirmative(value) is not None for value in values)
    is_label = repeats and column.kind in (Kind.TEXT, Kind.MEASURE) and not column.is_clock
    return tuple(values) if is_flag or is_label else ()


def plain_name(name: str) -> str:
    return " ".join(_WORD_BREAK.sub(" ", name).split()).lower() or name


def _content(caption: str) -> tuple[str, ...]:
    return tuple(word for word in words(caption) if word not in STOP_WORDS) or words(caption)
