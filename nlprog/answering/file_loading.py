"""The statement that loads a user's file into DuckDB as `data`. Each is tried before it is offered."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
from sqlglot import exp

from executors.files.reading import CSV, format_of
from executors.language.interpreter import interpret
from executors.language.program import Program
from executors.sql import Schema, to_sql
from executors.sql.duck import CLOSED_OFF, denotation_of
from executors.sql.nodes import TABLE_NAME, Node, call, count_rows
from executors.tables.table import Table
from executors.values.printing import render
from executors.values.types import Denotation
from nlprog.answering.conversions import conversions

_READERS = {".parquet": "read_parquet", ".pq": "read_parquet"} | dict.fromkeys(
    (".json", ".jsonl", ".ndjson"), "read_json"
)
_SETTINGS: dict[str, Any] = CLOSED_OFF | {"enable_external_access": True, "temp_directory": ""}
"""It reads the user's file, and writes none."""


class FileLoader:
    def __init__(self, path: Path) -> None:
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        self._path, self._is_csv = str(path), format_of(path) is CSV
        self._reader = "read_csv" if self._is_csv else _READERS.get(suffix)
        self._checked: dict[tuple[Table, str], Node | None] = {}

    def statement_for(self, program: Program, table: Table, names: Sequence[str]) -> str | None:
        """The plain one if it will do, or else one that converts the columns in `names` from text."""
        with suppress(duckdb.Error):
            if self._reader and self._plain_gives_the_answer(program, table):
                return self._plain
        with suppress(duckdb.Error):
            if self._is_csv and len(self._headers) == len(table.columns) and self._size >= table.size:
                return self._converting(table, names)
        return None

    @property
    def _plain(self) -> str:
        return _create(exp.select(exp.Star()).from_(call(self._reader or "", self._path)))

    @cached_property
    def _loaded(self) -> duckdb.DuckDBPyConnection:
        return duckdb.connect(config=_SETTINGS).execute(self._plain)

    def _plain_gives_the_answer(self, program: Program, table: Table) -> bool:
        with self._loaded.cursor() as cursor:
            if cursor.execute(exp.select(count_rows()).from_(TABLE_NAME).sql("duckdb")).fetchall() != [(table.size,)]:
                return False
            rows = cursor.execute(to_sql(program, table, as_answer=True)).fetchall()
        return _print_alike(denotation_of(program, table, rows), interpret(program, table))

    def _converting(self, table: Table, names: Sequence[str]) -> str | None:
        columns = []
        for name in names:
            if (table, name) not in self._checked:
                self._checked[table, name] = self._conversion(table, name)
            if (conversion := self._checked[table, name]) is None:
                return None
            columns.append(conversion.as_(name, quoted=True))
        return _create(self._body(table, *columns or [exp.Star()]))

    def _conversion(self, table: Table, name: str) -> Node | None:
        """One that gives every cell of the column as nlprog read it."""
        texts = {own: exp.column(header, quoted=True) for own, header in zip(table.by_name, self._headers, strict=True)}
        field = next(field for field in Schema.of(table).fields if field.name == name)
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


def _create(select: exp.Select) -> str:
    statement = exp.Create(kind="TABLE", this=exp.table_(TABLE_NAME), expression=select)
    return statement.sql("duckdb", normalize_functions=False)


def _print_alike(found: Denotation, expected: Denotation) -> bool:
    """In any order, and but for the last digits of a float."""

    def rows(denotation: Denotation) -> list[tuple[Any, ...]]:
        distinct = dict.fromkeys(value for value in denotation if value is not None)
        return sorted((value if isinstance(value, tuple) else (value,) for value in distinct), key=render)

    def is_alike(one: Any, other: Any) -> bool:
        if isinstance(one, float) and isinstance(other, float):
            return math.isclose(one, other, rel_tol=1e-11)
        return bool(one == other)

    these, those = rows(found), rows(expected)
    return len(these) == len(those) and all(all(map(is_alike, *pair)) for pair in zip(these, those, strict=True))
