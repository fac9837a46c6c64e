"""Where a user's table or database came from, and so where a program's SQL can run."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from executors.errors import InputError, TimeLimit
from executors.files.engines import dialect_of, fetch
from executors.files.formats.catalogs import qualified_names
from executors.files.options import Options
from executors.files.reading import connected
from executors.language.interpreter import interpret
from executors.language.program import Program
from executors.sql import to_sql
from executors.sql.agreement import Expected
from executors.sql.nodes import TABLE_NAME
from executors.tables.table import Table
from executors.values.types import Denotation
from nlprog.answering.file_loading import FileLoader

_REMEMBERED = 8


class Source:
    """A frame, or anything else that no engine can open.

    In each method, `table` is what was read from the source: a database, a lone table, or `Database.of` that.
    """

    name = TABLE_NAME
    """What the SQL calls a lone table."""
    dialect = "duckdb"

    def sql(self, program: Program, table: Table, dialect: str | None = None) -> str:
        return to_sql(program, table, dialect or self.dialect, as_answer=True)

    def source_sql(self, program: Program, table: Table, dialect: str | None = None) -> str | None:
        """What must run before `sql`: nothing for a database, and None if only a saved copy of the table will do."""
        return None

    def run(self, program: Program, table: Table) -> Denotation:
        return interpret(program, table)


class FileSource(Source):
    def __init__(self, files: Mapping[str, Path]) -> None:
        """Each table's file."""
        self._loader = FileLoader(files)

    def source_sql(self, program: Program, table: Table, dialect: str | None = None) -> str | None:
        return self._loader.statements_for(program, table) if dialect in (None, self.dialect) else None


class DatabaseSource(Source):
    """An engine's result counts only if the interpreter agrees with it.

    Types alone do not show whether it will: a column may hold numbers as text, '' for NULL, or have its own collation.
    """

    def __init__(self, origin: object, connection: Any, options: Options, name: str = TABLE_NAME) -> None:
        """`origin` is the path, URL or connection that the user gave, and `connection` is open on it."""
        self.name, self.dialect = name, dialect_of(connection)
        self._origin = origin.resolve() if isinstance(origin, Path) else origin
        self._options, self._qualified = options, qualified_names(connection)
        self._engine_result = lru_cache(_REMEMBERED)(self._run_in_engine)

    def sql(self, program: Program, table: Table, dialect: str | None = None) -> str:
        dialect = dialect or self.dialect
        qualified = {} if dialect == "sqlite" else self._qualified
        return to_sql(program, table, dialect, as_answer=True, name=self.name, qualified=qualified)

    def source_sql(self, program: Program, table: Table, dialect: str | None = None) -> str | None:
        return "" if dialect in (None, self.dialect) and self._engine_result(program, table) is not None else None

    def run(self, program: Program, table: Table) -> Denotation:
        result = self._engine_result(program, table)
        return interpret(program, table) if result is None else result

    def _run_in_engine(self, program: Program, table: Table) -> Denotation | None:
        expected = Expected(program, table)
        try:
            with connected(self._origin, self._options) as connection:
                rows = connection and fetch(connection, self.sql(program, table), expected.size + 1)
        except TimeLimit:
            raise
        except InputError:  # The SQL needs a helper column or another type, or the source has gone since it was read.
            return None
        return None if rows is None else expected.confirmed_by(rows)
