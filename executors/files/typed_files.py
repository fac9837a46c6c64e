"""Files whose cells have types: Parquet, JSON Lines, DuckDB and SQLite. Each library is imported when needed."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from executors.errors import InputError
from executors.files.frames import from_arrow
from executors.files.sheet import MAX_ROWS, Sheet, check_size, from_values


def read_parquet(path: Path) -> Sheet:
    from pyarrow import parquet

    try:
        with path.open("rb") as stream, parquet.ParquetFile(stream) as file:
            check_size(file.metadata.num_rows, file.metadata.num_columns)
            table = file.read()
    except pa.ArrowException as error:
        raise InputError(f"it is not a Parquet file ({error})") from None
    return from_arrow(table.drop_columns([name for name in table.column_names if name.startswith("__index_level_")]))


def read_json_lines(path: Path) -> Sheet:
    columns: dict[str, list[Any]] = {}
    decoder, size = msgspec.json.Decoder(dict[str, Any]), 0
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                try:
                    record = dict(_flattened(decoder.decode(line.removeprefix("\ufeff".encode()))))
                except (ValueError, RecursionError) as error:
                    raise InputError(f"line {number} is not a JSON object in UTF-8 ({error})") from None
                if not record.keys() <= columns.keys():
                    check_size(size, len(columns.keys() | record.keys()))
                    columns |= {key: [None] * size for key in record if key not in columns}
                for key, values in columns.items():
                    values.append(record.get(key))
                size += 1
    return from_values(list(columns), list(columns.values()))


def read_duckdb(path: Path, name: str | None) -> Sheet:
    import duckdb

    from executors.sql.duck import CLOSED_OFF

    try:
        with duckdb.connect(path, read_only=True, config=CLOSED_OFF) as connection:
            found = connection.execute("SELECT table_schema, table_name FROM information_schema.tables").fetchall()
            tables = {own if schema == "main" else f"{schema}.{own}": (schema, own) for schema, own in found}
            quoted = ".".join(map(_quote, tables[choose(name, tables, "table")]))
            return from_arrow(pa.table(connection.sql(f"FROM {quoted} LIMIT {MAX_ROWS + 2}")))
    except duckdb.Error as error:
        raise InputError(str(error).splitlines()[0]) from None


def read_sqlite(path: Path, name: str | None) -> Sheet:
    listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            table = choose(name, [own for (own,) in connection.execute(listing)], "table")
            cursor = connection.execute(f"SELECT * FROM {_quote(table)} LIMIT {MAX_ROWS + 2}")
            header = [field[0] for field in cursor.description]
            return from_values(header, list(zip(*cursor, strict=True)) or [()] * len(header))
    except sqlite3.Error as error:
        raise InputError(str(error)) from None


def choose(name: str | None, names: Collection[str], noun: str) -> str:
    if not names:
        raise InputError("it is empty")
    if name in names or (name is None and len(names) == 1):
        return name or next(iter(names))
    problem = f"it has no {noun} {name!r}" if name else f"it has {len(names)} {noun}s"
    raise InputError(f"{problem}; name one (--table): {', '.join(list(names)[:20])}")


def _flattened(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """An object's own objects become columns, such as "address city"."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from ((f"{key} {inner}", own) for inner, own in value.items())
        else:
            yield key, value


def _quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
