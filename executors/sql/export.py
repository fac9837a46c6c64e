"""A table as a database file, on which its programs' SQL runs unchanged."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa

from executors.errors import InputError, first_line
from executors.sql.duck import CLOSED_OFF, quoted
from executors.sql.schema import TABLE_NAME, Schema
from executors.tables.table import Table

_TYPES = {"DOUBLE": pa.float64(), "BIGINT": pa.int64()}


def check_target(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists already; delete it, or choose another name")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}")


def save_database(table: Table, path: Path, dialect: str, name: str = TABLE_NAME) -> None:
    """SQLite for that dialect, and otherwise DuckDB. The file appears whole or not at all, and replaces nothing.

    The table is called `data`. Any other `name` is a view of it.
    """
    check_target(path)
    schema = Schema.of(table)
    views = [] if name.lower() == TABLE_NAME else [f"CREATE VIEW {quoted(name)} AS SELECT * FROM {TABLE_NAME}"]
    with _naming_failures(path), tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder) / "partial.db"
        if dialect == "sqlite":
            with closing(sqlite3.connect(partial)) as database, database:
                database.executescript("; ".join([schema.create_statement(dialect), *views]))
                database.executemany(
                    f"INSERT INTO {TABLE_NAME} VALUES ({', '.join('?' * len(schema.fields))})", schema.rows()
                )
        else:
            columns = {
                str(i): pa.array(field.values, _TYPES.get(field.type, pa.string()))
                for i, field in enumerate(schema.fields)
            }
            with duckdb.connect(partial, config=CLOSED_OFF) as connection:
                connection.execute(schema.create_statement()).from_arrow(pa.table(columns)).insert_into(TABLE_NAME)
                # Closing would checkpoint too, but would not report a failure.
                connection.execute("; ".join([*views, "CHECKPOINT"]))
        partial.replace(path)


@contextmanager
def _naming_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error, duckdb.Error) as error:
        raise InputError(f"cannot write {path}: {first_line(error)}") from None
