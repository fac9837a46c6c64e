"""Where a user's table came from, and so where the printed SQL can run."""

from os import PathLike
from pathlib import Path
from typing import Any

from sqlglot import exp

from executors.files.formats.catalogs import catalog_of
from executors.files.formats.databases import is_connection
from executors.files.options import Options
from executors.files.reading import SQLITE, format_of
from executors.files.sheet import Sheet
from executors.language.program import Program
from executors.sql import Schema, compile_program, to_sql
from executors.sql.nodes import TABLE_NAME
from executors.tables.column import Kind
from executors.tables.table import Table
from executors.values.typed import Type
from nlprog.answering.file_loading import FileLoader


class Source:
    """A frame, or anything else that DuckDB cannot open."""

    name = TABLE_NAME
    dialect = "duckdb"

    def sql(self, program: Program, table: Table, dialect: str) -> str:
        return to_sql(program, table, dialect, as_answer=True)

    def source_sql(self, program: Program, table: Table, dialect: str) -> str | None:
        """What must run before `sql`: nothing for a database, and None if only a saved copy of the table will do."""
        return None


class FileSource(Source):
    def __init__(self, path: Path) -> None:
        self._loader = FileLoader(path)

    def source_sql(self, program: Program, table: Table, dialect: str) -> str | None:
        if dialect != self.dialect:
            return None
        return self._loader.statement_for(program, table, columns_read(program, table))


class DatabaseSource(Source):
    def __init__(self, name: str, dialect: str, sheet: Sheet) -> None:
        self.name, self.dialect = name, dialect
        self._types = dict(zip(sheet.header or (), sheet.types, strict=False))

    def sql(self, program: Program, table: Table, dialect: str) -> str:
        return to_sql(program, table, dialect, as_answer=True, name=self.name)

    def source_sql(self, program: Program, table: Table, dialect: str) -> str | None:
        def is_native(name: str) -> bool:
            column = table.by_name.get(name)
            if not column or name not in self._types:
                return False
            return column.kind is not Kind.NUMBER or self._types[name] is Type.NUMBER

        return "" if dialect == self.dialect and all(map(is_native, columns_read(program, table))) else None


def source_of(table: Any, options: Options, sheet: Sheet) -> Source:
    """`table` has been read already, as `sheet`."""
    if is_connection(table):
        return _database_source(table, "duckdb" if "DuckDB" in type(table).__name__ else "sqlite", options, sheet)
    if not isinstance(table, str | PathLike):
        return Source()
    known = format_of(Path(table))
    if not known.connect:
        return FileSource(Path(table).resolve())
    with known.connect(Path(table), options) as connection:
        return _database_source(connection, "sqlite" if known is SQLITE else "duckdb", options, sheet)


def columns_read(program: Program, table: Table) -> list[str]:
    """The table's own columns and the helper columns that the printed SQL names."""
    tree = compile_program(program, table, as_answer=True)
    read = {column.name for column in tree.find_all(exp.Column) if column.table == TABLE_NAME}
    return [field.name for field in Schema.of(table).fields if field.name in read]


def _database_source(connection: Any, dialect: str, options: Options, sheet: Sheet) -> Source:
    catalog = catalog_of(connection)
    name = options.name or [*catalog.tables, *catalog.views][0]
    is_in_another_schema = dialect == "duckdb" and "." in name
    return Source() if is_in_another_schema else DatabaseSource(name, dialect, sheet)
