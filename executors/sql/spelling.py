"""The last touches to a query: they change how it reads, or guard against an engine's quirk."""

import re
from collections.abc import Mapping
from functools import reduce

from sqlglot import Dialect, exp

from executors.sql.nodes import EMPTIES_LAST, TABLE_NAME, Node, call, constant, table_name, unused_name

_LINE_BREAK = re.compile(r"([\n\r\t])")


def spelled(tree: exp.Select, dialect: str) -> exp.Select:
    _drop_needless_null_order(tree, dialect)
    if dialect == "duckdb":
        _copy_tables_joined_twice(tree)
    if dialect == "sqlite":
        _qualify_columns(tree)
        _keep_on_one_line(tree)
    else:
        _drop_needless_qualifiers(tree)
    return tree


def with_table_called(name: str, tree: exp.Select) -> exp.Select:
    """For a query on a lone table. A CTE that has the name gives it up."""
    if name == TABLE_NAME:
        return tree
    for identifier in list(tree.find_all(exp.Identifier)):
        is_table = isinstance(identifier.parent, exp.Table | exp.TableAlias) or identifier.arg_key == "table"
        if is_table and identifier.name == TABLE_NAME:
            identifier.replace(table_name(name))
        elif is_table and identifier.name == name.lower():
            identifier.set("this", f"{identifier.name}_rows")
    return tree


def with_schemas(qualified: Mapping[str, tuple[str, ...]], tree: exp.Select) -> exp.Select:
    """A table called sales.orders is read as "sales"."orders"."""
    for table in list(tree.find_all(exp.Table)):
        if parts := qualified.get(table.name):
            alias = table.args["alias"].this if table.alias else table.this
            names = dict(zip(("table", "db", "catalog"), reversed(parts), strict=False))
            table.replace(exp.table_(names["table"], names.get("db"), names.get("catalog"), quoted=True, alias=alias))
    return tree


def with_is_not_null(tree: exp.Select) -> exp.Select:
    """sqlglot would write NOT x IS NULL."""
    for test in list(tree.find_all(exp.Is)):
        if isinstance(test.parent, exp.Not):
            test.set("expression", exp.Not(this=exp.null()))
            test.parent.replace(test)
    return tree


def _drop_needless_null_order(tree: exp.Select, dialect: str) -> None:
    """Asking for the dialect's own order keeps NULLS LAST out of the text."""
    nulls = Dialect.get_or_raise(dialect).NULL_ORDERING
    for order in tree.find_all(exp.Ordered):
        if not order.meta.get(EMPTIES_LAST):
            order.set("nulls_first", nulls == ("nulls_are_large" if order.args.get("desc") else "nulls_are_small"))


def _copy_tables_joined_twice(tree: exp.Select) -> None:
    """Where two SELECTs each read a table twice, DuckDB 2.0's common_subplan optimizer can swap the copies' columns.

    It tells a materialized CTE from the table, so each further copy becomes one.
    """
    repeats = [tables for select in tree.find_all(exp.Select) if (tables := _further_copies(select))]
    if len(repeats) < 2:
        return
    taken = [node.alias if isinstance(node, exp.CTE) else node.name for node in tree.find_all(exp.Table, exp.CTE)]
    names: dict[tuple[str, str], str] = {}
    for table in (table for tables in repeats for table in tables):
        copy = (table.name, table.alias_or_name)
        if copy not in names:
            names[copy] = unused_name(f"{table.name}_copy", [*taken, *names.values()])
        table.replace(exp.table_(table_name(names[copy]), alias=table_name(table.alias_or_name)))
    copies = [
        exp.CTE(
            this=exp.select(exp.Star()).from_(exp.table_(table_name(source))),
            alias=exp.TableAlias(this=table_name(name)),
            materialized=True,
        )
        for (source, _), name in names.items()
    ]
    tree.set("with_", exp.With(expressions=[*copies, *tree.ctes]))


def _further_copies(select: exp.Select) -> list[exp.Table]:
    """The tables that it joins although it reads them already."""
    joins = select.args.get("joins")
    tables = [select.args["from_"].this, *(join.this for join in joins)] if joins else []
    return [table for i, table in enumerate(tables) if any(other.name == table.name for other in tables[:i])]


def _qualify_columns(tree: exp.Select) -> None:
    """SQLite reads a quoted name that is no column as a string. With its table before it, it is an error."""
    for column in tree.find_all(exp.Column):
        if column.this.quoted and not column.table:
            column.set("table", exp.to_identifier(TABLE_NAME))


def _keep_on_one_line(tree: exp.Select) -> None:
    for literal in list(tree.find_all(exp.Literal)):
        pieces = _LINE_BREAK.split(literal.name) if literal.is_string else []
        if pieces[1:]:
            nodes = [call("CHAR", ord(piece)) if i % 2 else constant(piece) for i, piece in enumerate(pieces)]
            literal.replace(exp.paren(reduce(lambda one, other: exp.DPipe(this=one, expression=other), nodes)))


def _drop_needless_qualifiers(tree: exp.Select) -> None:
    """A SELECT without joins needs none, unless it names a result after a column that it also reads."""
    for column in tree.find_all(exp.Column):
        select = column.parent_select
        if select and not select.args.get("joins") and column.name.lower() not in map(_new_name, select.expressions):
            column.set("table", None)


def _new_name(result: Node) -> str:
    """PostgreSQL names a result after its function."""
    if isinstance(result, exp.Alias):
        return result.alias.lower()
    return result.sql_name().lower() if isinstance(result, exp.Func) else ""
