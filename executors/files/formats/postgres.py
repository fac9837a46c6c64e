"""PostgreSQL, through psycopg. The server enforces reading only and the time limit."""

import datetime
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from typing import Any, NamedTuple

import pyarrow as pa

from executors.errors import InputError, TimeLimit, first_line
from executors.files.formats.arrow import from_columns
from executors.files.sheet import MAX_ROWS, Sheet, check_size, choose
from executors.files.urls import MALFORMED, check_url

CONNECT_SECONDS = 10
STATEMENT_SECONDS = 30.0
_LISTING = """SELECT c.oid, n.nspname, c.relname, c.relkind NOT IN ('r', 'p'), pg_table_is_visible(c.oid)
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = ANY (current_schemas(false)) AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
        AND NOT c.relispartition AND has_table_privilege(c.oid, 'SELECT')
    ORDER BY array_position(current_schemas(false), n.nspname), c.relname"""


class Stored(NamedTuple):
    """A table or a view."""

    oid: int
    path: tuple[str, str]
    is_view: bool


class Postgres:
    """One read-only transaction, so that all the tables are read as they were at one moment."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    @cached_property
    def stored(self) -> dict[str, Stored]:
        """What the user may read on the search path. One that an earlier schema hides is called schema.table."""
        return {
            name if is_visible else f"{schema}.{name}": Stored(oid, (schema, name), is_view)
            for oid, schema, name, is_view, is_visible in self.execute(_LISTING)
        }

    def execute(self, query: Any, *, dates_as_text: bool = False) -> Any:
        """Gives a cursor."""
        import psycopg
        from psycopg.types.string import TextLoader

        cursor = self._connection.cursor()
        for name in ("date", "timestamp", "timestamptz") if dates_as_text else ():
            cursor.adapters.register_loader(name, TextLoader)
        try:
            return cursor.execute(query)
        except psycopg.errors.QueryCanceled:
            raise TimeLimit(f"the query took more than {STATEMENT_SECONDS:g} s") from None
        except psycopg.Error as error:
            raise InputError(first_line(error)) from None

    def count_cells(self, name: str) -> int:
        """Refuses a table that is too large, without fetching it."""
        width = len(self.execute(self._on(name, "SELECT * FROM {} LIMIT 0")).description)
        counting = f"SELECT COUNT(*) FROM (SELECT 1 FROM {{}} LIMIT {MAX_ROWS + 1}) AS leading_rows"
        (rows,) = self.execute(self._on(name, counting)).fetchone()
        check_size(rows, width)
        return int(rows) * width

    def read(self, name: str | None) -> Sheet:
        import psycopg

        name = choose(name, self.stored, "table")
        self.count_cells(name)
        everything = self._on(name, "SELECT * FROM {}")
        with suppress(psycopg.DataError):  # Python has no date for infinity, or before the year 1.
            return _sheet(self.execute(everything))
        return _sheet(self.execute(everything, dates_as_text=True))

    def _on(self, name: str, template: str) -> Any:
        from psycopg import sql

        return sql.SQL(template).format(sql.Identifier(*self.stored[name].path))


@contextmanager
def open_postgres(url: str) -> Iterator[Postgres]:
    check_url(url)
    try:
        import psycopg
    except ImportError:
        raise InputError("reading PostgreSQL needs psycopg: pip install 'nlprog[postgres]'") from None
    settings: dict[str, Any] = {"connect_timeout": CONNECT_SECONDS, "client_encoding": "utf8"} | _settings(url)
    try:
        with closing(psycopg.connect(**settings)) as connection:
            connection.read_only, connection.isolation_level = True, psycopg.IsolationLevel.REPEATABLE_READ
            connection.execute(
                f"SET LOCAL statement_timeout = {round(1000 * STATEMENT_SECONDS)}; SET LOCAL DateStyle = ISO; "
                "SET LOCAL IntervalStyle = postgres; SET LOCAL standard_conforming_strings = on"
            )
            yield Postgres(connection)
    except (psycopg.Error, UnicodeError) as error:
        raise InputError(first_line(error)) from None


def _settings(url: str) -> dict[str, Any]:
    from psycopg import Error, conninfo

    with suppress(Error, UnicodeError):  # libpq's message quotes the URL, so it must not even be the context of ours.
        return conninfo.conninfo_to_dict(url)
    raise InputError(MALFORMED)


def _sheet(cursor: Any) -> Sheet:
    fields = cursor.description
    columns = list(zip(*cursor.fetchall(), strict=True)) or [()] * len(fields)
    return from_columns(
        (field.name, _column(values, field.type_display)) for field, values in zip(fields, columns, strict=True)
    )


def _column(values: tuple[Any, ...], type_: str) -> Any:
    """As the server does, this ignores the padding of CHAR(n), and counts a timestamp in the session's zone."""
    if type_.startswith("bpchar") and not type_.endswith("]"):
        return [value and value.rstrip(" ") for value in values]
    is_zoned = any(isinstance(value, datetime.datetime) and value.tzinfo for value in values)
    return pa.chunked_array([pa.array(values)]) if is_zoned else list(values)
