"""A set of rows in SQL: conditions on the one table."""

from dataclasses import dataclass, replace
from typing import TypeAlias

from sqlglot import exp

from executors.sql.schema import TABLE_NAME, Schema
from executors.tables.column import Column
from executors.tables.table import Table
from executors.values.numbers import FLOAT_DIGITS, MAX_DIGITS, WIDE, as_decimal
from executors.values.printing import render

Node: TypeAlias = exp.Expr


@dataclass(frozen=True)
class Query:
    table: Table
    schema: Schema
    conditions: tuple[Node, ...] = ()

    def where(self, *conditions: Node) -> "Query":
        return replace(self, conditions=(*self.conditions, *conditions))

    def anew(self) -> "Query":
        """Start again from every row."""
        return replace(self, conditions=())

    def body(self) -> "Query":
        """Start again from all the rows that are not totals."""
        limit = (self.schema.row_id() <= self.table.body.bit_count(),) if self.table.total else ()
        return replace(self, conditions=limit)

    def select(self, *expressions: Node) -> exp.Select:
        select = exp.select(*(node.copy() for node in expressions)).from_(exp.table_(TABLE_NAME), copy=False)
        return select.where(exp.and_(*self.conditions), copy=False) if self.conditions else select

    def scalar(self, expression: Node) -> exp.Subquery:
        return self.select(expression).subquery(copy=False)

    def with_value(self, column: Column) -> "Query":
        return self.where(is_null(self.schema.value(column)).not_()) if column.by_value[None] else self

    def with_key(self, column: Column) -> "Query":
        return self.where(is_null(self.schema.key(column)).not_()) if column.by_key[None] else self


def constant(value: str | float, places: int | None = None) -> Node:
    """`places` are those of an exact column that a number is compared with."""
    if isinstance(value, str):
        return exp.Literal.string(value)
    text, digits = render(abs(value)), as_decimal(abs(value)).normalize(WIDE)
    if places is not None and -int(digits.as_tuple().exponent) <= places and digits.adjusted() + places < MAX_DIGITS:
        text = f"{digits:f}"
    elif "e" not in text and len(text.replace(".", "")) > FLOAT_DIGITS:
        text += "e0"  # DuckDB reads digits as a DECIMAL, and converting a long one to DOUBLE can miss by a bit.
    number = exp.Literal(this=text, is_string=False)
    return exp.Neg(this=number) if value < 0 else number


def is_null(node: Node) -> Node:
    return node.is_(exp.null())


def ascending(node: Node) -> exp.Ordered:
    return exp.Ordered(this=node.copy(), nulls_first=False)


def descending(node: Node) -> exp.Ordered:
    return exp.Ordered(this=node.copy(), desc=True, nulls_first=False)
