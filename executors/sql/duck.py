"""DuckDB as an executor."""

import json
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import duckdb

from executors.language.arithmetic import is_exact
from executors.language.interpreter import bind
from executors.language.operator import Gives
from executors.language.program import Program
from executors.sql.compiler import to_sql
from executors.sql.schema import TABLE_NAME, Field, Schema
from executors.tables.table import Table
from executors.values.numbers import as_number, denoise
from executors.values.typed import Type, type_of, value_text
from executors.values.types import Denotation, Duration, Value

CLOSED_OFF: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "threads": 1,
}
"""No files, no network and no extensions."""


class DuckDBExecutor:
    """Runs a program as SQL. Call it as you would `interpret`."""

    def __init__(self) -> None:
        self._connection = duckdb.connect(config=CLOSED_OFF)
        self._loaded: Table | None = None

    def __call__(self, program: Program, table: Table) -> Denotation:
        sql = to_sql(program, table)
        if table is not self._loaded:
            self._loaded = None
            load(self._connection, pack(Schema.of(table).fields))
            self._loaded = table
        return denotation_of(program, table, self._connection.execute(sql).fetchall())


class Packed(NamedTuple):
    """A table on its way into DuckDB. Columns travel as JSON, which DuckDB reads far faster than Python lists."""

    names: list[str]
    types: list[str]
    columns: list[str]


def pack(fields: Sequence[Field]) -> Packed:
    columns = [json.dumps(field.values) for field in fields]
    return Packed([field.name for field in fields], [field.type for field in fields], columns)


def load(connection: duckdb.DuckDBPyConnection, table: Packed) -> None:
    columns = ", ".join(
        f"""unnest(from_json(?, '["{kind}"]')) AS {quoted(name)}"""
        for name, kind in zip(table.names, table.types, strict=True)
    )
    connection.execute(f"CREATE OR REPLACE TABLE {TABLE_NAME} AS SELECT {columns}", table.columns)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def denotation_of(program: Program, table: Table, rows: Iterable[Sequence[Any]]) -> Denotation:
    """The rows that a program's SQL returned, in any dialect, as the interpreter would give them."""
    output = program.steps[-1]
    is_time = output.operator.keeps_unit and bind(output, table)[0].is_clock
    columns = [table.column(name) for name in output.columns]
    has_noise = output.operator.gives in (Gives.NUMBER, Gives.PAIRS) and not output.operator.exact

    def cell(value: Any, *, is_computed: bool) -> Any:
        if value is None or type_of(value) is not Type.NUMBER:
            return None if value is None else value_text(value)
        if isinstance(value, float) or not is_exact(*columns[-1:] if is_computed else columns[:1]):
            return denoise(float(value)) if is_computed else float(value)
        return as_number(Decimal(value))

    def value(row: Sequence[Any]) -> Value:
        if len(row) == 2:
            return cell(row[0], is_computed=False), cell(row[1], is_computed=True)
        first = cell(row[0], is_computed=has_noise)
        return Duration(first) if is_time and isinstance(first, float) else first

    return tuple(map(value, rows))
