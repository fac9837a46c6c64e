"""Programs as SQL, and DuckDB as a second executor."""

from executors.sql.compiler import DIALECTS, compile_program, to_sql
from executors.sql.duck import DuckDBExecutor
from executors.sql.schema import Schema
from executors.sql.translations import translates

__all__ = ["DIALECTS", "DuckDBExecutor", "Schema", "compile_program", "to_sql", "translates"]
