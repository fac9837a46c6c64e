"""A table or a database as a file, on which its programs' SQL runs unchanged."""

import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa

from executors.errors import InputError, first_line
from executors.sql.duck import CLOSED_OFF, quoted
from executors.sql.schema import TABLE_NAME, Schema
from executors.tables.database import Database
from executors.tables.table import Table

_TYPES = {"DOUBLE": pa.float64(), "BIGINT": pa.int64()}


def check_target(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists already; delete it, or choose another name")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}")


def save_database(table: Table, path: Path, dialect: str, name: str = TABLE_NAME) -> None:
    """SQLite for that dialect, and otherwise DuckDB. The file appears whole or not at all, and replaces nothing.

    A lone table is called `data`, and any other `name` is a view of it. A database's tables keep their names.
    """
    check_target(path)
    database = Database.of(table)
    schemas = [Schema.in_database(database, each) for each in database.tables]
    has_view = database.is_stand_in and name.lower() != TABLE_NAME
    views = [f"CREATE VIEW {quoted(name)} AS SELECT * FROM {TABLE_NAME}"] if has_view else []
    with _naming_failures(path), tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder) / "partial.db"
        if dialect == "sqlite":
            _write_sqlite(partial, schemas, views)
        else:
            _write_duckdb(partial, schemas, [*views, *_views_in_schemas([name, *database.tables])])
        partial.replace(path)


def _write_sqlite(path: Path, schemas: Sequence[Schema], views: Sequence[str]) -> None:
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript("; ".join([*(schema.create_statement("sqlite") for schema in schemas), *views]))
        for schema in schemas:
            marks = ", ".join("?" * len(schema.fields))
            connection.executemany(f"INSERT INTO {quoted(schema.name)} VALUES ({marks})", schema.rows())


def _write_duckdb(path: Path, schemas: Sequence[Schema], views: Sequence[str]) -> None:
    with duckdb.connect(path, config=CLOSED_OFF) as connection:
        for schema in schemas:
            columns = {
                str(i): pa.array(field.values, _TYPES.get(field.type, pa.string()))
                for i, field in enumerate(schema.fields)
            }
            rows = connection.execute(schema.create_statement()).from_arrow(pa.table(columns))
            rows.query("source_rows", f"INSERT INTO {quoted(schema.name)} FROM temp.source_rows")
        # Closing would checkpoint too, but would not report a failure.
        connection.execute("; ".join([*views, "CHECKPOINT"]))


def _views_in_schemas(names: Sequence[str]) -> Iterator[str]:
    """SQL for the source reads its table sales.orders as "sales"."orders"."""
    for name in names:
        schema, _, own = name.partition(".")
        if schema and own and schema not in ("main", "temp"):
            yield f"CREATE SCHEMA IF NOT EXISTS {quoted(schema)}"
            yield f"CREATE VIEW {quoted(schema)}.{quoted(own)} AS SELECT * FROM main.{quoted(name)}"


@contextmanager
def _naming_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error, duckdb.Error) as error:
        raise InputError(f"cannot write {path}: {first_line(error)}") from None
