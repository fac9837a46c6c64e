"""Spider's databases as tables and keys. Each column is taken as SQLite would take it, so that SQL needs no casts."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from random import Random
from typing import Any

import msgspec

from executors.matching.relations import PLAIN_NUMBER
from executors.sql.duck import quoted
from executors.tables.column import Column, Kind
from executors.tables.database import Database, Key
from executors.tables.derived import all_rows
from executors.tables.keys import infer_keys
from executors.tables.table import Table
from executors.values.typed import value_text
from executors.values.types import Date, Moment
from nlprog.data.spider_engine import Engine

_ISO_DATE = re.compile(r"(\d{4})-(0\d|1[0-2])-([0-2]\d|3[01])(?:[ T](\d\d):(\d\d)(?::(\d\d(?:\.\d+)?))?)?")
_NOTHING = ("", "null", "none", "inf", "nil")
"""What stands among a column's numbers or dates for none."""


class Schema(msgspec.Struct):
    """An entry of tables.json."""

    db_id: str
    table_names_original: list[str]
    table_names: list[str]
    column_names_original: list[tuple[int, str]]
    column_names: list[tuple[int, str]]
    column_types: list[str]
    primary_keys: list[int | list[int]]
    foreign_keys: list[tuple[int, int]]

    def place(self, column: int) -> tuple[str, str]:
        table, name = self.column_names_original[column]
        return self.table_names_original[table], name

    def columns_of(self, table: str) -> list[int]:
        position = self.table_names_original.index(table)
        return [i for i, (owner, _) in enumerate(self.column_names_original) if owner == position]


def read_database(schema: Schema, engine: Engine, original: Database | None = None) -> Database:
    """A table that the file lacks has no rows. A resampled copy keeps its original's keys and kinds of column."""

    def column(table: str, i: int, stored: list[Any]) -> Column:
        name = schema.place(i)[1]
        kind = original.table(table).column(name).kind if original else _kind(stored, schema.column_types[i])
        return _column(name, stored, kind)

    tables = {}
    for name in schema.table_names_original:
        if not name.startswith("sqlite_"):
            pairs = zip(schema.columns_of(name), _stored_columns(schema, name, engine), strict=True)
            tables[name] = Table.of_columns(column(name, i, stored) for i, stored in pairs)
    captions = {(name, ""): text for name, text in zip(schema.table_names_original, schema.table_names, strict=True)}
    captions |= {schema.place(i): text for i, (table, text) in enumerate(schema.column_names) if table >= 0}
    if original:
        return Database(tables, original.keys, captions)
    declared = list(_declared_keys(schema, Database(tables)))
    inferred = infer_keys(tables, [key for key in declared if key.child != key.parent])
    return Database(tables, [*declared, *inferred], captions)


def resampled(schema: Schema, engine: Engine, database: Database, random: Random) -> Engine:
    """A copy in which columns no longer imply each other, so that a program that was right by luck goes wrong.

    Columns that identify rows stay. Others without repeats are shuffled, and half the cells of the rest are redrawn.
    """
    kept = {(key.parent, name) for key in database.keys for name in key.parent_columns}
    kept |= {(key.child, name) for key in database.keys if key.columns[1:] for name in key.columns}
    with closing(sqlite3.connect(":memory:")) as copy:
        for name, table in database.tables.items():
            columns = _stored_columns(schema, name, engine)
            for column, cells in zip(table.columns, columns, strict=True):
                if (name, column.name) not in kept:
                    cells[:] = _redrawn(cells, random)
            fields = (f"{quoted(c.name)} {_affinity(cells)}" for c, cells in zip(table.columns, columns, strict=True))
            copy.execute(f"CREATE TABLE {quoted(name)} ({', '.join(fields)})")
            marks = ", ".join("?" * len(columns))
            copy.executemany(f"INSERT INTO {quoted(name)} VALUES ({marks})", zip(*columns, strict=True))
        copy.commit()
        return Engine(copy.serialize())


def _redrawn(cells: list[Any], random: Random) -> list[Any]:
    if len(set(cells)) == len(cells):
        return random.sample(cells, len(cells))
    return [cell if random.random() < 0.5 else random.choice(cells) for cell in cells]


def _affinity(cells: list[Any]) -> str:
    return "TEXT" if all(isinstance(cell, str | None) for cell in cells) else "NUMERIC"


def _stored_columns(schema: Schema, table: str, engine: Engine) -> list[list[Any]]:
    names = [f"t.{quoted(schema.place(i)[1])}" for i in schema.columns_of(table)]
    rows = engine.run(f"SELECT {', '.join(names)} FROM {quoted(table)} AS t") or []
    return list(map(list, zip(*rows, strict=True))) or [[] for _ in names]


def _filled(stored: list[Any]) -> dict[Any, str]:
    """Each different cell that is not nothing, with its text."""
    texts = ((cell, value_text(cell).strip()) for cell in set(stored))
    return {cell: text for cell, text in texts if text.lower() not in _NOTHING}


def _kind(stored: list[Any], declared: str) -> Kind:
    if not (filled := _filled(stored)):
        return Kind.NUMBER if declared == "number" and not stored else Kind.TEXT
    if all(isinstance(cell, int | float) or PLAIN_NUMBER.fullmatch(text) for cell, text in filled.items()):
        return Kind.NUMBER
    return Kind.DATE if all(map(_ISO_DATE.fullmatch, filled.values())) else Kind.TEXT


def _column(name: str, stored: list[Any], kind: Kind) -> Column:
    texts, keys = {cell: value_text(cell).strip() for cell in set(stored)}, dict[Any, Any]()
    if kind is Kind.NUMBER:
        keys = {cell: float(cell) for cell in _filled(stored)}
    elif kind is Kind.DATE:
        filled = _filled(stored)
        keys = dict(zip(filled, _dates(list(filled.values())), strict=True))
    column = Column(name, [texts[cell] for cell in stored], all_rows(len(stored)), kind)
    column.keys = list(map(keys.get, stored))
    return column


def _dates(texts: list[str]) -> list[Date] | list[Moment]:
    parts = [[float(part or 0) for part in match.groups()] for match in map(_ISO_DATE.fullmatch, texts) if match]
    if not any(any(numbers[3:]) for numbers in parts):
        return [Date(*map(int, numbers[:3])) for numbers in parts]
    return [
        Moment(int(y), int(m), int(d), 3600 * hour + 60 * minute + second) for y, m, d, hour, minute, second in parts
    ]


def _declared_keys(schema: Schema, database: Database) -> Iterator[Key]:
    """tables.json lists a composite key as separate pairs of columns, and some keys the wrong way round."""
    primary = {schema.place(i) for i in schema.primary_keys if isinstance(i, int)}
    parts: dict[tuple[str, str], dict[str, str]] = {}
    for pair in schema.foreign_keys:
        (child, own), (parent, other) = map(schema.place, pair)
        to_one, from_one = database.is_unique(parent, (other,)), database.is_unique(child, (own,))
        if to_one:
            yield Key(child, (own,), parent, (other,))
        else:
            parts.setdefault((child, parent), {})[own] = other
        if from_one and (not to_one or (child, own) in primary) and child != parent:
            yield Key(parent, (other,), child, (own,))
    for (child, parent), columns in parts.items():
        yield Key(child, tuple(columns), parent, tuple(columns.values()))
