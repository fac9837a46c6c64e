"""A set of rows in SQL: conditions on a table, or on the groups or sorted rows that earlier steps made of one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

from sqlglot import exp

from executors.sql.nodes import Node, ascending, is_null
from executors.tables.column import Column
from executors.tables.table import Table
from executors.values.typed import Type


class Columns(Protocol):
    """What a query reads: a `Schema`, or a `Scope` of a relational program."""

    def value(self, column: Column) -> Node:
        """What the column gives as an answer."""

    def key(self, column: Column) -> Node:
        """What it is ordered and added by."""

    def words(self, column: Column) -> Node:
        """Its folded words."""

    def row_id(self) -> Node:
        """The row's position."""

    def type_of(self, column: Column) -> Type:
        """Of its value."""

    def select(self, expressions: Sequence[Node], conditions: Sequence[Node]) -> exp.Select: ...


@dataclass(frozen=True)
class Query:
    """On a `Schema`, it leaves out the tests that the table's cells do not need, and keeps the order of its rows."""

    table: Table
    schema: Columns
    conditions: tuple[Node, ...] = ()

    knows_cells = True

    def where(self, *conditions: Node) -> Self:
        return replace(self, conditions=(*self.conditions, *conditions))

    def anew(self) -> Self:
        """Start again from every row."""
        return replace(self, conditions=())

    def body(self) -> Self:
        """Start again from all the rows that are not totals."""
        limit = (self.schema.row_id() <= self.table.body.bit_count(),) if self.table.total else ()
        return replace(self, conditions=limit)

    def select(self, *expressions: Node) -> exp.Select:
        return self.schema.select([node.copy() for node in expressions], self.conditions)

    def scalar(self, expression: Node) -> exp.Subquery:
        return self.select(expression).subquery(copy=False)

    def listing(self, *expressions: Node) -> exp.Select:
        """A SELECT whose rows are in order."""
        select = self.select(*expressions)
        # A plain scan keeps the rows' order. A join, which is what IN (SELECT ...) becomes, need not.
        joins = any(node.args.get("query") for node in select.find_all(exp.In))
        return select.order_by(ascending(self.schema.row_id())) if joins else select

    def group_order(self, column: Column) -> exp.Ordered:
        """For a SELECT that groups by the column."""
        return ascending(exp.Min(this=self.schema.row_id()))

    def may_lack_value(self, column: Column) -> bool:
        return not self.knows_cells or bool(column.by_value[None])

    def may_lack_key(self, column: Column) -> bool:
        return not self.knows_cells or bool(column.by_key[None])

    def with_value(self, column: Column) -> Self:
        return self.where(is_null(self.schema.value(column)).not_()) if self.may_lack_value(column) else self

    def with_key(self, column: Column) -> Self:
        return self.where(is_null(self.schema.key(column)).not_()) if self.may_lack_key(column) else self
