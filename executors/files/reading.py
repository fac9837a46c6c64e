"""A file or an object as a table. To add a format, write its reader and list it here."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

from executors.errors import InputError
from executors.files.formats.databases import (
    is_connection,
    open_duckdb,
    open_sqlite,
    read_connection,
    read_duckdb,
    read_sqlite,
)
from executors.files.formats.frames import read_frame, read_parquet
from executors.files.formats.postgres import open_postgres
from executors.files.formats.records import read_json, read_json_lines, read_records
from executors.files.formats.text import read_csv
from executors.files.formats.workbooks import read_workbook
from executors.files.options import Options
from executors.files.sheet import MAX_BYTES, Sheet
from executors.files.tidy import table_in
from executors.files.urls import is_url, without_secrets
from executors.tables.table import Table


class Format(NamedTuple):
    read: Callable[[Path, Options], Sheet]
    suffixes: str
    has_tables: bool = False
    """Whether --table chooses among several."""
    magic: tuple[int, bytes] | None = None
    """For a database, which may have any name and size: the bytes that it has at an offset."""
    connect: Callable[[Path, Options], AbstractContextManager[Any]] | None = None
    """For a database: opens it, to read only."""


CSV = Format(read_csv, ".csv .tsv")
DUCKDB = Format(read_duckdb, ".duckdb .ddb", has_tables=True, magic=(8, b"DUCK"), connect=open_duckdb)
SQLITE = Format(read_sqlite, ".sqlite .sqlite3", has_tables=True, magic=(0, b"SQLite format 3"), connect=open_sqlite)
FORMATS = [
    CSV,
    Format(read_workbook, ".xlsx .xlsm .xlsb .xls .ods", has_tables=True),
    Format(read_parquet, ".parquet .pq"),
    Format(read_json, ".json", has_tables=True),
    Format(read_json_lines, ".jsonl .ndjson"),
    DUCKDB,
    SQLITE,
]
_UNREAD = (".numbers", ".html", ".htm", ".xml", ".pdf")


def read_table(
    source: object,
    name: str | None = None,
    *,
    day_first: bool | None = None,
    encoding: str | None = None,
    totals: Literal["auto", "keep"] = "auto",
    header: int | None = None,
) -> Table:
    """`source` is a path, a URL, a frame, a list of dicts or a database connection. `Options` describes the rest."""
    options = Options(name, day_first, encoding, totals, header)
    with blaming(source):
        return table_in(read_sheet(source, options), options)


def read_sheet(source: object, options: Options) -> Sheet:
    if is_connection(source) or is_url(source):
        with connected(source, options) as connection:
            return read_connection(connection, options)
    if isinstance(source, list | tuple):
        return read_records(source)
    if not isinstance(source, str | PathLike):
        return read_frame(source)
    path = Path(source)
    known = format_of(path)
    if not known.magic and path.stat().st_size > MAX_BYTES:
        raise InputError(f"it is larger than {MAX_BYTES >> 30} GiB")
    if options.name and not known.has_tables:
        raise InputError("--table goes with a workbook or a database")
    return known.read(path, options)


def connected(source: object, options: Options) -> AbstractContextManager[Any]:
    """Gives a connection to a database, or None for any other source. It closes only what it opened."""
    if is_url(source):
        return open_postgres(str(source))
    if isinstance(source, str | PathLike) and (connect := format_of(Path(source)).connect):
        return connect(Path(source), options)
    return nullcontext(source if is_connection(source) else None)


@contextmanager
def blaming(source: object, otherwise: str = "the table") -> Iterator[None]:
    """Start any error about a table with its path, if it has one."""
    try:
        yield
    except (InputError, UnicodeEncodeError) as error:
        kind = type(error) if isinstance(error, InputError) else InputError
        raise kind(f"{without_secrets(source) if isinstance(source, str | PathLike) else otherwise}: {error}") from None


def format_by_name(path: Path) -> Format | None:
    return next((known for known in FORMATS if _suffix(path) in known.suffixes.split()), None)


def format_of(path: Path) -> Format:
    """The name comes first: merely opening a database's file would release the locks that this process has on it."""
    if not path.is_file():
        raise InputError("there is no such table")
    if not path.stat().st_size:
        raise InputError("it is empty")
    if _suffix(path) in _UNREAD:
        raise InputError(f"{_suffix(path)} files are not read; save it as .xlsx or CSV")
    if named := format_by_name(path):
        return named
    with path.open("rb") as file:
        opening = file.read(32)
    marked = (known for known in FORMATS if known.magic and opening.startswith(known.magic[1], known.magic[0]))
    return next(marked, CSV) if b"\0" in opening else CSV


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
