"""A file or a frame as a table."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from executors.errors import InputError
from executors.files import typed_files
from executors.files.csv_table import read_csv
from executors.files.excel import read_excel
from executors.files.frames import from_frame
from executors.files.sheet import MAX_BYTES, Sheet
from executors.files.tidy import table_in
from executors.tables.table import Table

_UNREAD = dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers", ".html", ".pdf"), ".xlsx") | {".json": "JSON Lines"}


def read_table(source: object, name: str | None = None, *, day_first: bool | None = None) -> Table:
    """`source` is a path or a frame. `name` picks a workbook's sheet or a database's table."""
    with blaming(source):
        return table_in(read_sheet(source, name), day_first=day_first)


def read_sheet(source: object, name: str | None) -> Sheet:
    if not isinstance(source, str | PathLike):
        return from_frame(source)
    path = Path(source)
    if not path.is_file():
        raise InputError("there is no such table")
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        opening = file.read(16)
    if opening.startswith(b"SQLite format 3"):
        return typed_files.read_sqlite(path, name)
    if opening[8:12] == b"DUCK" and b"\0" in opening:
        return typed_files.read_duckdb(path, name)
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"it is larger than {MAX_BYTES >> 30} GiB")
    if not opening:
        raise InputError("it is empty")
    if suffix in (".xlsx", ".xlsm"):
        return read_excel(path, name)
    if suffix in _UNREAD:
        raise InputError(f"{suffix} files are not read; save it as {_UNREAD[suffix]} or CSV")
    if name:
        raise InputError("--table goes with a workbook or a database")
    if suffix in (".parquet", ".pq"):
        return typed_files.read_parquet(path)
    return typed_files.read_json_lines(path) if suffix in (".jsonl", ".ndjson") else read_csv(path)


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Start any error about a table with its path."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{source if isinstance(source, str | PathLike) else 'the table'}: {error}") from None
