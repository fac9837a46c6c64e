"""Running a program's SQL in the user's own database. The engine itself refuses to write."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from typing import Any

import duckdb

from executors.errors import InputError, TimeLimit, first_line
from executors.files.formats.postgres import Postgres

SECONDS = 30.0


def dialect_of(connection: Any) -> str:
    if isinstance(connection, Postgres):
        return "postgres"
    return "sqlite" if isinstance(connection, sqlite3.Connection) else "duckdb"


def fetch(connection: Any, sql: str, limit: int) -> list[tuple[Any, ...]]:
    """The query's first rows. The connection may be the user's own, and is left as it was."""
    try:
        return _FETCHERS[dialect_of(connection)](connection, sql, limit)
    except (sqlite3.Error, duckdb.Error) as error:
        raise InputError(first_line(error)) from None


def _from_sqlite(connection: sqlite3.Connection, sql: str, limit: int) -> list[Any]:
    with closing(connection.cursor()) as cursor:
        cursor.row_factory = None
        (was_read_only,) = cursor.execute("PRAGMA query_only").fetchone()
        cursor.execute("PRAGMA query_only = 1")
        try:
            with _time_limit(connection.interrupt):
                return cursor.execute(sql).fetchmany(limit)
        finally:
            cursor.execute(f"PRAGMA query_only = {was_read_only}")


def _from_duckdb(connection: duckdb.DuckDBPyConnection, sql: str, limit: int) -> list[Any]:
    # A cursor would not see temporary tables, so one is used only to stay out of the user's open transaction.
    transactions = {connection.execute("SELECT txid_current()").fetchone() for _ in range(2)}
    with connection.cursor() if len(transactions) == 1 else nullcontext(connection) as session:
        session.execute("BEGIN TRANSACTION READ ONLY")
        try:
            with _time_limit(session.interrupt):
                return session.execute(sql).fetchmany(limit)
        finally:
            session.execute("ROLLBACK")


def _from_postgres(connection: Postgres, sql: str, limit: int) -> list[Any]:
    return list(connection.execute(sql).fetchmany(limit))


@contextmanager
def _time_limit(interrupt: Callable[[], None]) -> Iterator[None]:
    is_late = threading.Event()

    def stop() -> None:
        is_late.set()
        interrupt()

    timer = threading.Timer(SECONDS, stop)
    timer.start()
    try:
        yield
    except (sqlite3.Error, duckdb.Error):
        if is_late.is_set():
            raise TimeLimit(f"the query took more than {SECONDS:g} s") from None
        raise
    finally:
        timer.cancel()


_FETCHERS: dict[str, Callable[[Any, str, int], list[Any]]] = {
    "sqlite": _from_sqlite,
    "duckdb": _from_duckdb,
    "postgres": _from_postgres,
}
