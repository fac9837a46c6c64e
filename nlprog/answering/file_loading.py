"""The statements that load a user's files into DuckDB as tables. Each is tried before it is offered."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
from sqlglot import exp

from executors.files.reading import CSV, format_of
from executors.language.program import Program
from executors.sql import Schema, compile_program, to_sql
from executors.sql.agreement import Expected
from executors.sql.duck import CLOSED_OFF
from executors.sql.nodes import Node, call, count_rows, table_name
from executors.sql.schema import Field
from executors.tables.database import Database
from executors.tables.table import Table
from nlprog.answering.conversions import conversions

_READERS = {".parquet": "read_parquet", ".pq": "read_parquet"} | dict.fromkeys(
    (".json", ".jsonl", ".ndjson"), "read_json"
)
_SETTINGS: dict[str, Any] = CLOSED_OFF | {"enable_external_access": True, "temp_directory": ""}
"""It reads the user's file, and writes none."""


class FileLoader:
    def __init__(self, files: Mapping[str, Path]) -> None:
        """Each table's file."""
        self._files = {name: _File(name, path.resolve()) for name, path in files.items()}
        self._loaded_sizes: dict[str, int] = {}

    def statements_for(self, program: Program, table: Table) -> str | None:
        """For the tables that the SQL reads: plain ones if they will do, or else ones that convert text."""
        database = Database.of(table)
        read = _columns_read(program, database)
        files = [self._files[name] for name in read]
        with suppress(duckdb.Error):
            is_whole = all(file.plain and self._load(file) == database.tables[file.name].size for file in files)
            if is_whole and _gives_the_answer(self._plainly_loaded, program, table):
                return "; ".join(file.plain for file in files)
        with suppress(duckdb.Error):
            statements = [file.converting(database, read[file.name]) if file.is_csv else file.plain for file in files]
            if all(statements) and any(file.is_csv for file in files):
                text = "; ".join(statements)
                is_checked = all(file.is_csv for file in files)
                if is_checked or _gives_the_answer(duckdb.connect(config=_SETTINGS).execute(text), program, table):
                    return text
        return None

    @cached_property
    def _plainly_loaded(self) -> duckdb.DuckDBPyConnection:
        return duckdb.connect(config=_SETTINGS)

    def _load(self, file: "_File") -> int:
        """Returns how many rows DuckDB finds in it."""
        if file.name not in self._loaded_sizes:
            [(self._loaded_sizes[file.name],)] = self._plainly_loaded.execute(file.plain).fetchall()
        return self._loaded_sizes[file.name]


class _File:
    def __init__(self, name: str, path: Path) -> None:
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        self.name, self._path, self.is_csv = name, str(path), format_of(path) is CSV
        self._reader = "read_csv" if self.is_csv else _READERS.get(suffix)
        self._checked: dict[tuple[Table, str], Node | None] = {}

    @property
    def plain(self) -> str:
        """Empty if DuckDB has no reader for it."""
        return self._create(exp.select(exp.Star()).from_(call(self._reader, self._path))) if self._reader else ""

    def converting(self, database: Database, names: Sequence[str]) -> str:
        """Empty unless it gives every cell of these columns as nlprog read it."""
        table, schema = database.tables[self.name], Schema.in_database(database, self.name)
        if len(self._headers) != len(table.columns) or self._size < table.size:
            return ""
        columns = []
        for field in (field for field in schema.fields if field.name in names):
            if (table, field.name) not in self._checked:
                self._checked[table, field.name] = self._conversion(table, field)
            if (conversion := self._checked[table, field.name]) is None:
                return ""
            columns.append(conversion.as_(field.name, quoted=True))
        return self._create(self._body(table, *columns or [exp.Star()]))

    def _create(self, select: exp.Select) -> str:
        statement = exp.Create(kind="TABLE", this=exp.table_(table_name(self.name)), expression=select)
        return statement.sql("duckdb", normalize_functions=False)

    def _conversion(self, table: Table, field: Field) -> Node | None:
        texts = {own: exp.column(header, quoted=True) for own, header in zip(table.by_name, self._headers, strict=True)}
        if not (ways := conversions(field, table, texts)):
            return None
        way = self._fullest(ways)
        found = [cell for (cell,) in self._run(self._body(table, way.copy())).fetchall()]
        read: Any = str if field.type == "TEXT" else float
        cells, wanted = ([None if cell is None else read(cell) for cell in side] for side in (found, field.values))
        return way if cells == wanted else None

    def _body(self, table: Table, *columns: Node) -> exp.Select:
        """Any rows that the table lacks are taken to be at the top, as a second row of headers is."""
        select = self._select(*columns)
        return select.offset(self._size - table.size) if self._size > table.size else select

    def _fullest(self, ways: Sequence[Node]) -> Node:
        """The first that reads as many cells as any."""
        if len(ways) == 1:
            return ways[0]
        (counts,) = self._run(self._select(*(exp.Count(this=way.copy()) for way in ways))).fetchall()
        return ways[int(counts.index(max(counts)))]

    @cached_property
    def _headers(self) -> list[str]:
        return [column[0] for column in self._run(self._select(exp.Star()).limit(0)).description]

    @cached_property
    def _size(self) -> int:
        return int(self._run(self._select(count_rows())).fetchall()[0][0])

    def _select(self, *columns: Node) -> exp.Select:
        options = (exp.var(name).eq(exp.true()) for name in ("header", "all_varchar"))
        return exp.select(*columns).from_(call("read_csv", self._path, *options))

    @staticmethod
    def _run(select: exp.Select) -> Any:
        return duckdb.connect(config=_SETTINGS).execute(select.sql("duckdb"))


def _columns_read(program: Program, database: Database) -> dict[str, list[str]]:
    """For each table that the printed SQL reads, the names that it reads from it."""
    tree = compile_program(program, database, as_answer=True)
    aliases: dict[str, set[str]] = {}
    for table in tree.find_all(exp.Table):
        if table.name in database.tables:
            aliases.setdefault(table.name, {table.name}).add(table.alias_or_name)
    columns = list(tree.find_all(exp.Column))
    return {name: [column.name for column in columns if column.table in known] for name, known in aliases.items()}


def _gives_the_answer(connection: duckdb.DuckDBPyConnection, program: Program, table: Table) -> bool:
    with connection.cursor() as cursor:
        rows = cursor.execute(to_sql(program, table, as_answer=True)).fetchall()
    return Expected(program, table).confirmed_by(rows) is not None
