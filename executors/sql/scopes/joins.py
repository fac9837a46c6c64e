"""The tables that one table's keys lead to, and the joins that reach them."""

from typing import TypeAlias

from sqlglot import exp

from executors.sql.nodes import Node, is_null, table_name, unused_name, window
from executors.sql.schema import Schema
from executors.tables.database import Database, Key

Path: TypeAlias = tuple[Key, ...]


class Joins:
    def __init__(self, database: Database, table: str) -> None:
        self._database, self._table = database, table
        self._aliases: dict[Path, str] = {(): table}
        self._position = unused_name("row_number", [field.name for field in self.schema(()).fields])

    def schema(self, path: Path) -> Schema:
        return Schema.in_database(self._database, self._table_at(path))

    def qualified(self, path: Path, node: Node) -> Node:
        """SQL from the schema of the table at the end of a path, with that table's alias on its columns."""
        for column in node.find_all(exp.Column):
            column.set("table", table_name(self._alias(path)))
        return node

    def column(self, path: Path, name: str) -> Node:
        return self.qualified(path, self.schema(path).value(self._database.table(self._table_at(path)).column(name)))

    def row_id(self) -> Node:
        """Only a sheet with totals needs the helper column. Any other table is numbered as the engine reads it."""
        has_totals = self._database.table(self._table).total
        return self.qualified((), self.schema(()).row_id() if has_totals else exp.column(self._position))

    def needs_numbers(self, select: exp.Select) -> bool:
        return any((column.table, column.name) == (self._table, self._position) for column in _own_columns(select))

    def numbered(self) -> exp.Select:
        position = window(exp.RowNumber(), [], []).as_(self._position)
        return exp.select(exp.Star(), position).from_(exp.table_(table_name(self._table)))

    def has_parent(self, path: Path) -> Node:
        """The condition that `add_to` writes as a plain JOIN."""
        return is_null(self.column(path, path[-1].parent_columns[0])).not_()

    def add_to(self, select: exp.Select) -> None:
        """Join the tables that the SELECT reads. A row without a parent stays, unless a condition asks for its key."""
        read = {column.table for column in _own_columns(select)}
        ends = [path for path, alias in self._aliases.items() if alias in read]
        paths = dict.fromkeys(path[:length] for path in ends for length in range(1, len(path) + 1))
        required = [path for path in paths if self._remove_key_test(select, path)]
        for path in paths:
            is_inner = any(other[: len(path)] == path for other in required)
            parent, alias = path[-1].parent, self._alias(path)
            table = exp.table_(table_name(parent), alias=None if alias == parent else table_name(alias))
            select.append("joins", exp.Join(this=table, on=self._on(path), side=None if is_inner else "LEFT"))

    def _remove_key_test(self, select: exp.Select, path: Path) -> bool:
        """Returns whether there was one."""
        if not (where := select.args.get("where")):
            return False
        tests = [is_null(self.column(path, name)).not_() for name in path[-1].parent_columns]
        conditions = _conjuncts(where.this)
        kept = [condition for condition in conditions if condition not in tests]
        if len(kept) < len(conditions):
            select.set("where", exp.Where(this=exp.and_(*kept, copy=False)) if kept else None)
        return len(kept) < len(conditions)

    def _on(self, path: Path) -> Node:
        pairs = zip(path[-1].columns, path[-1].parent_columns, strict=True)
        tests: list[Node] = [self.column(path[:-1], own).eq(self.column(path, other)) for own, other in pairs]
        for side in (path[:-1], path):
            if (table := self._database.table(self._table_at(side))).total:
                tests.append(self.qualified(side, self.schema(side).row_id()) <= table.body.bit_count())
        return exp.and_(*tests)

    def _table_at(self, path: Path) -> str:
        return path[-1].parent if path else self._table

    def _alias(self, path: Path) -> str:
        if path not in self._aliases:
            self._aliases[path] = unused_name(self._database.key_names[path[-1]], self._aliases.values())
        return self._aliases[path]


def _own_columns(select: exp.Select) -> list[exp.Column]:
    return [column for column in select.find_all(exp.Column) if column.parent_select is select]


def _conjuncts(condition: Node) -> list[Node]:
    inner = condition.unnest() if isinstance(condition, exp.Paren) else condition
    return [*_conjuncts(inner.this), *_conjuncts(inner.expression)] if isinstance(inner, exp.And) else [inner]
