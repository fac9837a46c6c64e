"""Running a user's own query on their file, to get its answer. It can read that file, and do nothing else."""

import datetime
import sqlite3
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import sqlglot
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import TokenType

from executors.errors import InputError, first_line
from executors.files.formats.databases import open_sqlite
from executors.files.options import Options
from executors.files.reading import DUCKDB, SQLITE, format_of
from executors.sql.duck import CLOSED_OFF, pack, quoted
from executors.sql.schema import Field, plain_fields
from executors.tables.column import Column, Kind
from executors.tables.database import Database
from executors.values.typed import value_text

SECONDS = 30.0
MAX_ROWS = 100_000
_MAX_VALUE_BYTES = 1 << 24
_KEPT_OPEN = 16
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_NOT_A_QUERY = "it must be a single SELECT query"


class QueryResult(NamedTuple):
    rows: list[tuple[Any, ...]]
    width: int


class QueryRunner:
    """DuckDB is slow to start, so a few connections stay open until `close`."""

    def __init__(self) -> None:
        self._open: dict[Path, duckdb.DuckDBPyConnection] = {}

    def run(self, sql: str, path: Path, database: Database) -> QueryResult:
        """`database` is what was read from `path`. SQLite runs a query on its own file, and DuckDB any other."""
        known = None if path.is_dir() else format_of(path)
        try:
            if known is SQLITE:
                rows, width = _run_sqlite(sql, path)
            else:
                rows, width = _run_duckdb(sql, self._connection(path, None if known is DUCKDB else database))
        except (InputError, duckdb.Error, OverflowError) as error:
            raise InputError(f"the sql failed: {first_line(error)}") from None
        if len(rows) > MAX_ROWS:
            raise InputError(f"the sql gives more than {MAX_ROWS:,} rows")
        columns = [_as_written(values, database) for values in zip(*rows, strict=True)]
        return QueryResult(list(zip(*columns, strict=True)), width)

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def _connection(self, path: Path, to_load: Database | None) -> duckdb.DuckDBPyConnection:
        if path not in self._open:
            if len(self._open) == _KEPT_OPEN:
                self._open.pop(next(iter(self._open))).close()
            self._open[path] = _connect(path, to_load)
        return self._open[path]


def is_ordered(sql: str) -> bool:
    """Whether it has an ORDER BY outside all brackets, and so not just in a subquery or a window."""
    try:
        tokens = sqlglot.tokenize(sql, "sqlite" if "`" in sql else "duckdb")
    except TokenError:
        raise InputError('cannot tell whether the sql orders its rows; add "ordered": true or false') from None
    depth = 0
    for token in tokens:
        depth += (token.token_type is TokenType.L_PAREN) - (token.token_type is TokenType.R_PAREN)
        if token.token_type is TokenType.ORDER_BY and not depth:
            return True
    return False


def _run_sqlite(sql: str, path: Path) -> QueryResult:
    deadline = time.monotonic() + SECONDS
    with open_sqlite(path, Options()) as connection:
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        connection.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY)
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        try:
            cursor = connection.execute(sql)
            rows = cursor.fetchmany(MAX_ROWS + 1)
        except sqlite3.DatabaseError as error:
            causes = {"interrupted": _too_slow(), "not authorized": _NOT_A_QUERY}
            raise InputError(causes.get(str(error), str(error))) from None
        if not cursor.description:
            raise InputError(_NOT_A_QUERY)
        return QueryResult(rows, len(cursor.description))


def _run_duckdb(sql: str, connection: duckdb.DuckDBPyConnection) -> QueryResult:
    statements = connection.extract_statements(sql)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise InputError(_NOT_A_QUERY)
    deadline, timer = time.monotonic() + SECONDS, threading.Timer(SECONDS, connection.interrupt)
    timer.start()
    try:
        return QueryResult(connection.execute(statements[0]).fetchmany(MAX_ROWS + 1), len(connection.description))
    except duckdb.Error:
        if time.monotonic() < deadline:
            raise
        raise InputError(_too_slow()) from None
    finally:
        timer.cancel()


def _too_slow() -> str:
    return f"it took more than {SECONDS:g} s"


def _connect(path: Path, to_load: Database | None) -> duckdb.DuckDBPyConnection:
    """To DuckDB's own file, or to a copy in memory of tables that were read from other files."""
    settings: dict[str, Any] = {"memory_limit": "2GB", "temp_directory": "", "threads": 1}
    connection = duckdb.connect(":memory:" if to_load else path, read_only=not to_load, config=settings)
    for name, table in to_load.tables.items() if to_load else ():
        packed = pack(list(map(_with_dates, plain_fields(table), table.columns)))
        pairs = zip(packed.names, packed.types, strict=True)
        columns = ", ".join(f"""unnest(from_json(?, '["{kind}"]')) AS {quoted(column)}""" for column, kind in pairs)
        connection.execute(f"CREATE TABLE {quoted(name)} AS SELECT {columns}", packed.columns)
    # These go after connecting: with external access off, DuckDB would refuse to unset its spill folder.
    for setting, value in {**CLOSED_OFF, "python_enable_replacements": False}.items():
        connection.execute(f"SET GLOBAL {setting} = {value}")
    return connection


def _with_dates(field: Field, column: Column) -> Field:
    """Text that holds whole dates gets SQL's type for them, so that year(…) and subtraction work."""
    if field.type != "TEXT" or not _holds_whole_dates(column):
        return field
    kind = "TIMESTAMP" if column.traits and column.traits.has_times else "DATE"
    return Field(field.name, kind, lambda: [key and str(key) for key in column.keys[: column.body.bit_length()]])


def _holds_whole_dates(column: Column) -> bool:
    return column.kind is Kind.DATE and not column.unread and all(all(key[:3]) for key in column.keys if key)


def _as_written(values: tuple[Any, ...], database: Database) -> tuple[Any, ...]:
    """Dates that are all in one column get its spelling, such as 3 May 2024, which is what a program shows."""
    if not any(isinstance(value, datetime.date) for value in values):
        return values
    wanted = {value: value_text(value) for value in values if value is not None}
    for column in (column for table in database.tables.values() for column in table.columns):
        if column.kind is Kind.DATE:
            pairs = zip(column.keys, column.cells, strict=True)
            cells = {str(key).removesuffix(" 00:00:00"): cell for key, cell in pairs if key}
            if cells.keys() >= set(wanted.values()):
                return tuple(value and cells[wanted[value]] for value in values)
    return values
