"""What a database says about itself: its tables, and its primary and foreign keys."""

import re
import sqlite3
from contextlib import closing
from itertools import groupby
from typing import Any, NamedTuple

from executors.errors import InputError, first_line
from executors.files.formats.databases import duckdb_tables
from executors.files.formats.postgres import Postgres
from executors.tables.database import Key

_INDEX_PARTS = "config|content|data|docsize|idx|node|parent|rowid|segdir|segments|stat"
"""SQLite keeps a virtual table, such as a full-text index, in tables whose names end so."""


class Catalog(NamedTuple):
    """Names are spelled as they were declared, which may be in another case than the table's own."""

    tables: list[str]
    views: list[str]
    """Views and virtual tables."""
    primary_keys: dict[str, tuple[str, ...]]
    foreign_keys: list[Key]
    """One without parent columns refers to the parent's primary key."""


def catalog_of(connection: Any) -> Catalog:
    if isinstance(connection, Postgres):
        return _postgres_catalog(connection)
    if not isinstance(connection, sqlite3.Connection):
        return _duckdb_catalog(connection)
    try:
        with closing(connection.cursor()) as cursor:
            cursor.row_factory = None
            return _sqlite_catalog(cursor)
    except sqlite3.Error as error:
        raise InputError(str(error)) from None


def qualified_names(connection: Any) -> dict[str, tuple[str, ...]]:
    """The parts of each name that has a schema in it, such as sales.orders."""
    if isinstance(connection, Postgres):
        return {name: stored.path for name, stored in connection.stored.items() if name != stored.path[-1]}
    paths = {} if isinstance(connection, sqlite3.Connection) else duckdb_tables(connection)
    return {
        name: next(parts for parts in (path[1:], path[::2], path) if ".".join(parts) == name)
        for name, path in paths.items()
        if name != path[-1]
    }


def _postgres_catalog(server: Postgres) -> Catalog:
    def columns(numbers: str, table: str) -> str:
        return f"""ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = {table} AND attnum = ANY ({numbers})
            ORDER BY array_position({numbers}, attnum))"""

    listing = f"""SELECT conrelid, {columns("conkey", "conrelid")}, contype = 'p', confrelid,
        confrelid::regclass::text, {columns("confkey", "confrelid")}
        FROM pg_constraint WHERE contype IN ('p', 'f') AND conparentid = 0 ORDER BY conrelid, conkey, conname"""
    names = {stored.oid: name for name, stored in server.stored.items()}
    views = [name for name, stored in server.stored.items() if stored.is_view]
    catalog = Catalog([name for name in server.stored if name not in views], views, {}, [])
    for table, own, is_primary, parent, parent_name, parent_columns in server.execute(listing):
        if table in names and is_primary:
            catalog.primary_keys[names[table]] = tuple(own)
        elif table in names:
            catalog.foreign_keys.append(Key(names[table], (*own,), names.get(parent, parent_name), (*parent_columns,)))
    return catalog


def _sqlite_catalog(cursor: sqlite3.Cursor) -> Catalog:
    listing = """SELECT name, type = 'view', sql LIKE 'CREATE VIRTUAL%' FROM sqlite_master
        WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY rowid"""
    found = cursor.execute(listing).fetchall()
    virtual = {name for name, _, is_virtual in found if is_virtual}
    catalog = Catalog([], [], {}, [])
    for name, is_view, is_virtual in found:
        part = re.fullmatch(f"(.+)_(?:{_INDEX_PARTS})", name)
        if is_view or is_virtual:
            catalog.views.append(name)
        elif not (part and part[1] in virtual):
            catalog.tables.append(name)
            primary = cursor.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", [name])
            catalog.primary_keys[name] = tuple(column for (column,) in primary)
            catalog.foreign_keys.extend(_sqlite_foreign_keys(cursor, name))
    return catalog


def _sqlite_foreign_keys(cursor: sqlite3.Cursor, table: str) -> list[Key]:
    """SQLite gives a row for each pair of columns, and numbers the keys from the last declared."""
    listing = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq'
    keys = []
    for _, rows in groupby(cursor.execute(listing, [table]).fetchall(), lambda row: row[0]):
        _, parents, columns, parent_columns = zip(*rows, strict=True)
        keys.append(Key(table, columns, parents[0], tuple(filter(None, parent_columns))))
    return keys


def _duckdb_catalog(connection: Any) -> Catalog:
    import duckdb

    place = "database_name, schema_name, table_name"
    listing = f"""SELECT {place}, constraint_type, constraint_column_names, referenced_table, referenced_column_names
        FROM duckdb_constraints() ORDER BY {place}, constraint_column_indexes"""
    try:
        names = {path: name for name, path in duckdb_tables(connection).items()}
        stored = connection.sql(f"SELECT {place} FROM duckdb_tables() ORDER BY {place}").fetchall()
        constraints = connection.sql(listing).fetchall()
    except duckdb.Error as error:
        raise InputError(first_line(error)) from None
    tables = [names[path] for path in stored if path in names]
    catalog = Catalog(tables, [name for name in names.values() if name not in tables], {}, [])
    for database, schema, table, kind, columns, parent, parent_columns in constraints:
        name = names.get((database, schema, table))
        if name and kind == "PRIMARY KEY":
            catalog.primary_keys[name] = tuple(columns)
        elif name and kind == "FOREIGN KEY":
            # A key never leaves its schema, so the parent's name has the same prefix as the child's.
            catalog.foreign_keys.append(
                Key(name, tuple(columns), name.removesuffix(table) + parent, (*parent_columns,))
            )
    return catalog
