"""A whole SQLite, DuckDB or PostgreSQL database, or a folder of tables, with the keys that join them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from executors.errors import InputError
from executors.files.declared import declared_keys, with_comparable_keys
from executors.files.formats.catalogs import catalog_of
from executors.files.formats.databases import is_connection
from executors.files.formats.postgres import Postgres
from executors.files.options import Options
from executors.files.reading import blaming, connected, format_by_name, format_of, read_sheet
from executors.files.sheet import Sheet, listed
from executors.files.tidy import table_in
from executors.files.urls import is_url
from executors.tables.column import Column, Kind
from executors.tables.database import LONE_TABLE, Database, Key
from executors.tables.keys import infer_keys
from executors.tables.table import Table
from executors.tables.traits import Traits
from executors.values.typed import Type

MAX_TABLES = 500
MAX_DATABASE_CELLS = 20_000_000
"""Of all its tables together, which are held in memory."""
_WHOLE_FLOAT = re.compile(r"(?:0|[1-9][0-9]{0,14})\.0")
_KINDS = {Type.NUMBER: Kind.NUMBER, Type.DATE: Kind.DATE, Type.TIMESTAMP: Kind.DATE}


def read_database(
    source: object,
    *,
    day_first: bool | None = None,
    encoding: str | None = None,
    totals: Literal["auto", "keep"] = "auto",
) -> Database:
    """`source` is a database, as a path, a URL or a connection, or a folder. A lone table gives `Database.of` it."""
    options = Options(None, day_first, encoding, totals)
    with blaming(source, "the database" if is_connection(source) else "the table"):
        if isinstance(source, str | PathLike) and not is_url(source) and Path(source).is_dir():
            return from_folder(Path(source), options)
        with connected(source, options) as connection:
            if connection:
                return from_connection(connection, options)
        table = table_in(read_sheet(source, options), options)
    database = Database.of(table)
    database.notes, database.totals_note = table.notes, table.totals_note
    return database


def is_database(path: Path) -> bool:
    """Whether it is a folder, or a database in which `read_table` would need a table's name."""
    if path.is_dir():
        return True
    with blaming(path):
        if not (connect := format_of(path).connect):
            return False
        with connect(path, Options()) as connection:
            catalog = catalog_of(connection)
    return len(catalog.tables) + len(catalog.views) > 1


def captioned(table: Table, name: str) -> Table:
    """A lone table is captioned with its name, so that "how many flights" is about the rows of flights.csv."""
    if (database := Database.of(table)).is_stand_in:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
        database.captions[LONE_TABLE, ""] = " ".join(re.findall(r"[^\W\d_]+", spaced)).lower()
    return table


def from_connection(connection: Any, options: Options) -> Database:
    """Views repeat what the tables hold, so they are read only if there is nothing else."""
    catalog = catalog_of(connection)
    names = catalog.tables or catalog.views
    if not names:
        raise InputError("it is empty")
    if isinstance(connection, Postgres):
        _check_before_fetching(connection, names)
    tables = _read_all({name: (connection, replace(options, name=name)) for name in names})
    keys, notes = declared_keys(catalog, tables)
    if catalog.tables and catalog.views:
        notes.append(f"Views are left out: {listed(catalog.views)}.")
    return _joined(tables, keys, notes)


def from_folder(folder: Path, options: Options) -> Database:
    files, others = files_in(folder)
    notes = [f"These are not read as tables: {listed(others)}."] if others else []
    return _joined(_read_all({name: (path, options) for name, path in files.items()}), [], notes)


def files_in(folder: Path) -> tuple[dict[str, Path], list[str]]:
    """Each table's file, and the names of the folder's other entries."""
    files, others = dict[str, Path](), []
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):  # Hidden files, and Excel's locks.
            continue
        known = format_by_name(path)
        if not (known and not known.connect and path.is_file()):
            others.append(path.name)
            continue
        name = Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
        if rival := next((file for other, file in files.items() if other.casefold() == name.casefold()), None):
            raise InputError(f"{rival.name} and {path.name} would both be the table {name!r}; rename or move one")
        files[name] = path
    if not files:
        raise InputError("it holds no CSV, TSV, Parquet or JSON file, and no workbook")
    return files, others


def _check_before_fetching(server: Postgres, names: Sequence[str]) -> None:
    _check_tables(len(names))
    cells = 0
    for name in names:
        with blaming(None, f"table {name!r}"):
            _check_cells(cells := cells + server.count_cells(name))


def _check_tables(tables: int) -> None:
    if tables > MAX_TABLES:
        raise InputError(f"it has more than {MAX_TABLES} tables")


def _check_cells(cells: int) -> None:
    if cells > MAX_DATABASE_CELLS:
        raise InputError(f"with it, the tables have more than {MAX_DATABASE_CELLS:,} cells in all")


def _read_all(sources: Mapping[str, tuple[object, Options]]) -> dict[str, Table]:
    _check_tables(len(sources))
    tables, cells = {}, 0
    for name, (source, options) in sources.items():
        with blaming(source.name if isinstance(source, Path) else f"table {name!r}"):
            sheet = read_sheet(source, options)
            _check_cells(cells := cells + sum(map(len, sheet.columns)))
            tables[name] = _without_rows(sheet) or _with_whole_ids(table_in(sheet, options))
    return tables


def _with_whole_ids(table: Table) -> Table:
    """pandas writes the id 7 as 7.0 if its column has a gap. Kept as typed, like a version, it would join nothing."""
    columns = list(table.columns)
    for place, column in enumerate(columns):
        is_id = column.kind is Kind.MEASURE and column.name.lower().endswith("id") and any(column.cells)
        if is_id and column.traits and all(map(_WHOLE_FLOAT.fullmatch, filter(None, column.cells))):
            cells = [cell.removesuffix(".0") for cell in column.cells]
            traits = Traits(places=0, digits=max(map(len, cells)), stored_as=column.traits.stored_as)
            whole = Column(column.name, cells, column.body, Kind.NUMBER)
            columns[place] = whole.with_keys([float(cell) if cell else None for cell in cells], traits)
    rebuilt = Table.of_columns(columns)
    rebuilt.notes, rebuilt.totals_note = table.notes, table.totals_note
    return rebuilt


def _without_rows(sheet: Sheet) -> Table | None:
    """A header alone is refused as a file, but is common among a database's tables."""
    if not sheet.columns or len(sheet.columns[0]) != (1 if sheet.header is None else 0):
        return None
    header = sheet.header or [column[0].as_py() for column in sheet.columns]
    return Table(header, [], [_KINDS.get(stored, Kind.TEXT) for stored in sheet.types])


def _joined(tables: Mapping[str, Table], declared: Sequence[Key], notes: Sequence[str]) -> Database:
    read = [f"{name}: {note}" for name, table in tables.items() for note in (*table.notes, table.totals_note) if note]
    comparable = with_comparable_keys(tables, declared)
    inferred = infer_keys(comparable, declared)
    database = Database(comparable, [*declared, *inferred])
    guesses = [f"The key {key} was inferred from names and contents." for key in inferred]
    database.notes = (*read, *notes, *database.notes, *guesses)
    return database
