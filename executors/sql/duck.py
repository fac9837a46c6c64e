"""DuckDB as an executor."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import duckdb

from executors.language.program import Program
from executors.sql.compiler import to_sql
from executors.sql.nodes import TABLE_NAME
from executors.sql.results import denotation_of
from executors.sql.schema import Field, Schema
from executors.tables.database import Database
from executors.tables.table import Table
from executors.values.types import Denotation

__all__ = ["CLOSED_OFF", "DuckDBExecutor", "Packed", "denotation_of", "load", "pack", "quoted"]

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
            database = Database.of(table)
            for name in database.tables:
                load(self._connection, pack(Schema.in_database(database, name).fields), name)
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


def load(connection: duckdb.DuckDBPyConnection, table: Packed, name: str = TABLE_NAME) -> None:
    columns = ", ".join(
        f"""unnest(from_json(?, '["{kind}"]')) AS {quoted(column)}"""
        for column, kind in zip(table.names, table.types, strict=True)
    )
    connection.execute(f"CREATE OR REPLACE TABLE {quoted(name)} AS SELECT {columns}", table.columns)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
