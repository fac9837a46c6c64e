"""DuckDB and SQLite, as files or as open connections. Nothing is written, and sizes are checked before loading."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from executors.errors import InputError, first_line
from executors.files.formats.frames import from_arrow
from executors.files.formats.postgres import Postgres
from executors.files.formats.records import from_values
from executors.files.options import Options
from executors.files.sheet import MAX_ROWS, Sheet, check_size, choose
from executors.values.typed import Type

_WIDE_NUMBERS = ("HUGEINT", "UHUGEINT", "BIGNUM", "VARINT")
_AS_TEXT = (*_WIDE_NUMBERS, "BIT", "TIME WITH TIME ZONE")
"""Arrow would lose part of these."""


def is_connection(source: object) -> bool:
    return isinstance(source, sqlite3.Connection | Postgres) or type(source).__name__ == "DuckDBPyConnection"


def read_connection(connection: Any, options: Options) -> Sheet:
    if isinstance(connection, Postgres):
        return connection.read(options.name)
    return (_from_sqlite if isinstance(connection, sqlite3.Connection) else _from_duckdb)(connection, options.name)


def read_sqlite(path: Path, options: Options) -> Sheet:
    with open_sqlite(path, options) as connection:
        return _from_sqlite(connection, options.name)


def read_duckdb(path: Path, options: Options) -> Sheet:
    with open_duckdb(path, options) as connection:
        return _from_duckdb(connection, options.name)


@contextmanager
def open_sqlite(path: Path, options: Options) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            connection.text_factory = lambda raw: raw.decode(options.encoding or "utf-8", "backslashreplace")
            yield connection
    except sqlite3.Error as error:
        raise InputError(str(error)) from None


def open_duckdb(path: Path, options: Options) -> Any:
    """A connection, for a `with` block."""
    import duckdb

    from executors.sql.duck import CLOSED_OFF

    # If this process has the file open already, DuckDB lets in only a connection with the same settings.
    for settings in ({"read_only": True, "config": CLOSED_OFF}, {"read_only": True}, {}):
        try:
            return duckdb.connect(path, **settings)
        except duckdb.Error as error:
            if "different configuration" not in str(error):
                raise InputError(first_line(error)) from None
    raise InputError("this process has it open with settings of its own; pass that connection in place of the path")


def duckdb_tables(connection: Any) -> dict[str, tuple[str, str, str]]:
    """Each table's or view's catalog, schema and own name, under the shortest name that says which it is."""
    listing = "SELECT table_catalog, table_schema, table_name FROM information_schema.tables"
    [(current,)] = connection.sql("SELECT current_database()").fetchall()
    usual, paths = (current, "temp", "main"), connection.sql(listing).fetchall()
    return {".".join([*(part for part in path[:2] if part not in usual), path[2]]): path for path in paths}


def _from_duckdb(connection: Any, name: str | None) -> Sheet:
    import duckdb

    try:
        tables = duckdb_tables(connection)
        relation = connection.sql(f"FROM {'.'.join(map(_quote, tables[choose(name, tables, 'table')]))}")
        check_size(relation.limit(MAX_ROWS + 1).count("*").fetchall()[0][0], len(relation.columns))
        types = dict(zip(relation.columns, map(str, relation.types), strict=True))
        wanted = (f"{_quote(c)}::TEXT AS {_quote(c)}" if kind in _AS_TEXT else _quote(c) for c, kind in types.items())
        sheet = from_arrow(pa.RecordBatchReader.from_stream(relation.project(", ".join(wanted))))
    except (duckdb.Error, OSError) as error:
        raise InputError(first_line(error)) from None
    pairs = zip(sheet.header or (), sheet.types, strict=True)
    return sheet._replace(types=[Type.NUMBER if types.get(column) in _WIDE_NUMBERS else kind for column, kind in pairs])


def _from_sqlite(connection: sqlite3.Connection, name: str | None) -> Sheet:
    listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
    try:
        with closing(connection.cursor()) as cursor:
            cursor.row_factory = None
            table = _quote(choose(name, [row[0] for row in cursor.execute(listing)], "table"))
            header = [field[0] for field in cursor.execute(f"SELECT * FROM {table} LIMIT 0").description]
            (rows,) = cursor.execute(f"SELECT COUNT(*) FROM (SELECT 1 FROM {table} LIMIT {MAX_ROWS + 1})").fetchone()
            check_size(rows, len(header))
            columns = list(zip(*cursor.execute(f"SELECT * FROM {table}"), strict=True))
            return from_values(header, columns or [()] * len(header))
    except sqlite3.Error as error:
        raise InputError(str(error)) from None


def _quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
