"""The scopes that are built on a query: its groups, and a CTE of its rows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from sqlglot import exp

from executors.language.expression import Call, Expression, Form, walk
from executors.language.frames import Grouped
from executors.sql.nodes import Node, as_key, ascending, count_rows, unused_name, window
from executors.sql.scopes.scope import Aspect, FrameQuery, Scope
from executors.values.typed import Type

_MAX_NAME = 40


class GroupScope(Scope):
    is_grouping = True

    def __init__(self, rows: FrameQuery, keys: Sequence[Expression]) -> None:
        """`rows` have no limit, and are not a grouping."""
        super().__init__(rows.statement, Grouped(rows.table, 0, keys))
        self.rows, self.keys = rows, tuple(keys)

    def select(self, expressions: Sequence[Node], conditions: Sequence[Node]) -> exp.Select:
        keys = dict.fromkeys(as_key(self.node(key, Aspect.VALUE)) for key in self.keys)
        select = self.rows.select(*expressions).group_by(*keys, copy=False)
        return select.having(exp.and_(*conditions), copy=False) if conditions else select

    def type_of_name(self, name: str) -> Type:
        return self.rows.schema.type_of_name(name)

    def node(self, expression: Expression, aspect: Aspect) -> Node:
        if expression not in self.keys:
            return super().node(expression, aspect)
        value, node = self.rows.schema.node(expression, Aspect.VALUE), self.rows.schema.node(expression, aspect)
        return node if node == value else exp.Min(this=node)  # All of a group's rows have the same one.

    @cached_property
    def as_cte(self) -> "CteScope":
        return CteScope(self.all_rows())

    def _inside(self, call: Call) -> Scope:
        return self.rows.schema if call.function.form is Form.AGGREGATE else self


class CteScope(Scope):
    """Each expression is worked out inside the CTE, and becomes one of its columns when it is first read."""

    def __init__(self, inner: FrameQuery, stem: str = "") -> None:
        super().__init__(inner.statement, inner.schema.frame)
        self.inner, self._columns = inner, dict[Node, str]()
        self._name = self.statement.add_cte(
            stem or ("per_group" if inner.schema.is_grouping else "chosen"), self._write
        )
        self._order = [] if inner.limit is None else inner.sort_keys() or [ascending(inner.schema.row_id())]

    def select(self, expressions: Sequence[Node], conditions: Sequence[Node]) -> exp.Select:
        select = exp.select(*expressions).from_(exp.table_(self._name), copy=False)
        return select.where(exp.and_(*conditions), copy=False) if conditions else select

    def row_id(self) -> Node:
        if self.inner.order or self.inner.schema.is_grouping:
            return self.expose(window(exp.RowNumber(), [], self.inner.sort_keys()), "place")
        return self.expose(self.inner.schema.row_id(), "place")

    def type_of_name(self, name: str) -> Type:
        return self.inner.schema.type_of_name(name)

    def node(self, expression: Expression, aspect: Aspect) -> Node:
        node = self.inner.schema.node(expression, aspect)
        if node.is_number:
            return node
        return self.expose(node, node.name if isinstance(node, exp.Column) else _name_for(expression))

    def condition(self, condition: Call) -> Node:
        if condition.function.takes_frame:
            return self.expose(self.inner.schema.condition(condition), _name_for(condition))
        return super().condition(condition)

    def expose(self, node: Node, stem: str) -> Node:
        """A column of the CTE that holds SQL of the scope inside it."""
        if node not in self._columns:
            self._columns[node.copy()] = unused_name(
                stem.encode()[:_MAX_NAME].decode(errors="ignore"), self._columns.values()
            )
        return exp.column(exp.to_identifier(self._columns[node], quoted=True), self._name)

    def _write(self) -> exp.Select:
        columns = [
            node if isinstance(node, exp.Column) and node.name == name else exp.alias_(node, name, quoted=True)
            for node, name in self._columns.items()
        ]
        if self.inner.schema.is_grouping and not any(map(_has_own_aggregate, columns)):
            columns.append(count_rows().as_(unused_name("size", self._columns.values())))  # Or it might not be grouped.
        select = self.inner.select(*columns or [exp.convert(1)])
        return select if self.inner.limit is None else select.order_by(*self._order).limit(self.inner.limit)


def in_cte(query: FrameQuery, stem: str = "") -> FrameQuery:
    """The same rows in the same order, read from a CTE that holds only them."""
    return replace(query, schema=CteScope(query, stem), conditions=(), limit=None)


def _has_own_aggregate(node: Node) -> bool:
    """One in a subquery or a window does not make a SELECT's rows into one."""
    return any(not aggregate.find_ancestor(exp.Select, exp.Window) for aggregate in node.find_all(exp.AggFunc))


def _name_for(expression: Expression) -> str:
    """Such as sum_amount."""
    names = (part.name if isinstance(part, Call) else str(part) for part in walk(expression))
    return "_".join(re.findall(r"\w+", " ".join(names))).lower() or "value"
