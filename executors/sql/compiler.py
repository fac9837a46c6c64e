"""From a program to a sqlglot tree, and on to a dialect's text."""

from sqlglot import Dialect, exp

from executors.errors import InputError
from executors.language.interpreter import bind, interpret
from executors.language.operators.outputs import select
from executors.language.program import Program
from executors.sql import conditions  # noqa: F401 (importing declares their SQL)
from executors.sql.outputs import distinct_cells
from executors.sql.query import Query
from executors.sql.schema import Schema
from executors.sql.translations import translation_of
from executors.tables.table import Table

DIALECTS = ("duckdb", "sqlite", "postgres")


def compile_program(program: Program, table: Table, *, as_answer: bool = False) -> exp.Select:
    """The program as one query on the table that `Schema` describes.

    With `as_answer` it gives what `answer_items` shows: no repeats and no empty cells.
    """
    query = Query(table, Schema.of(table)).body()
    *steps, output = program.steps
    for step in steps:
        query = translation_of(step.operator)(query, *bind(step, table))
    if as_answer and output.operator is select:
        cells = interpret(program, table)
        if None in cells or len(set(cells)) < len(cells):
            return distinct_cells(query, *bind(output, table))
    tree: exp.Select = translation_of(output.operator)(query, *bind(output, table))
    return tree


def to_sql(
    program: Program, table: Table, dialect: str = "duckdb", *, pretty: bool = False, as_answer: bool = False
) -> str:
    if dialect not in DIALECTS:
        raise InputError(f"unknown SQL dialect {dialect!r}: choose from {', '.join(DIALECTS)}")
    tree = Schema.of(table).renamed_for(dialect, compile_program(program, table, as_answer=as_answer))
    # Nothing that is sorted is ever NULL. Asking for the dialect's own order keeps NULLS LAST out of the text.
    nulls = Dialect.get_or_raise(dialect).NULL_ORDERING
    for order in tree.find_all(exp.Ordered):
        order.set("nulls_first", nulls == ("nulls_are_large" if order.args.get("desc") else "nulls_are_small"))
    return tree.sql(dialect, pretty=pretty, copy=False)
