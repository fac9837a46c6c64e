"""From a program to a sqlglot tree, and on to a dialect's text."""

from collections.abc import Mapping

from sqlglot import exp

from executors.errors import InputError
from executors.language.interpreter import bind, needs_frames
from executors.language.program import Program
from executors.sql import filters, functions, outputs, selections  # noqa: F401 (importing declares their SQL)
from executors.sql.answers import as_printed
from executors.sql.nodes import TABLE_NAME
from executors.sql.pipeline import compile_pipeline
from executors.sql.query import Query
from executors.sql.schema import Schema
from executors.sql.spelling import spelled, with_schemas, with_table_called
from executors.sql.translations import translation_of
from executors.tables.database import Database
from executors.tables.table import Table

DIALECTS = ("duckdb", "sqlite", "postgres")


def compile_program(program: Program, table: Table, dialect: str = "duckdb", *, as_answer: bool = False) -> exp.Select:
    """The program as one query.

    A program of operators alone, on one table, reads the helper columns of its `Schema` and gives rows in exactly the
    interpreter's order. Any other reads the source's own columns wherever those will do. So does any with `as_answer`,
    and it then gives what `answer_items` shows: `select` has no repeats and no empty cells.
    """
    if dialect not in DIALECTS:
        raise InputError(f"unknown SQL dialect {dialect!r}: choose from {', '.join(DIALECTS)}")
    if as_answer or needs_frames(program, table):
        return compile_pipeline(as_printed(program, table) if as_answer else program, Database.of(table), dialect)
    query = Query(table, Schema.of(table)).body()
    *steps, output = program.steps
    for step in steps:
        query = translation_of(step.operator)(query, *bind(step, table))
    tree: exp.Select = translation_of(output.operator)(query, *bind(output, table))
    return tree


def to_sql(
    program: Program,
    table: Table,
    dialect: str = "duckdb",
    *,
    pretty: bool = False,
    as_answer: bool = False,
    name: str = TABLE_NAME,
    qualified: Mapping[str, tuple[str, ...]] | None = None,
) -> str:
    """`name` is what a lone table is called, if that is not `data`. `qualified` splits names that have a schema."""
    tree = spelled(compile_program(program, table, dialect, as_answer=as_answer), dialect)
    if isinstance(table, Database) and table.is_stand_in:
        table = table.tables[TABLE_NAME]
    if not isinstance(table, Database):
        tree = with_table_called(name, Schema.of(table).renamed_for(dialect, tree))
    if qualified:
        tree = with_schemas(qualified, tree)
    return tree.sql(dialect, pretty=pretty, copy=False)
