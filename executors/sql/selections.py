"""Selections in SQL."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from sqlglot import exp

from executors.language.operators import selections
from executors.sql.nodes import Node, ascending, constant, descending, is_null
from executors.sql.query import Query
from executors.sql.translations import TRANSLATIONS
from executors.tables.column import Column
from executors.tables.table import Table
from executors.tables.traits import PLACEHOLDERS
from executors.values.typed import Type

_Compare = Callable[[Any, Any], Any]
_Order = Callable[[Node], exp.Ordered]


def _is_blank(query: Query, column: Column) -> Node:
    value = query.schema.value(column)
    marks = []
    if query.schema.type_of(column) is Type.TEXT:
        marks = sorted(PLACEHOLDERS.intersection(column.cells) if query.knows_cells else PLACEHOLDERS)
    return exp.or_(is_null(value), value.isin(*map(constant, marks))) if marks else is_null(value)


def _key(query: Query, target: Column | Table) -> Node:
    """What a selection orders by: a column, or the rows' own order."""
    return query.schema.key(target) if isinstance(target, Column) else query.schema.row_id()


def _extreme(aggregate: type[exp.Func], query: Query, target: Column | Table) -> Query:
    key = _key(query, target)
    return query.where(key.eq(query.scalar(aggregate(this=key))))


def _beyond(compare: _Compare, aggregate: type[exp.Func], query: Query, target: Column | Table) -> Query:
    key = _key(query, target)
    return query.body().where(compare(key, query.scalar(aggregate(this=key))))


def _shifted(shift: _Compare, query: Query, table: Table) -> Query:
    row = query.schema.row_id()
    return query.body().where(row.isin(query=query.select(shift(row, 1))))


def _same_as(query: Query, column: Column) -> Query:
    row, value = query.schema.row_id(), query.schema.value(column)
    return query.body().where(value.isin(query=query.select(value)), row.isin(query=query.select(row)).not_())


def _total_row(query: Query, table: Table) -> Query:
    return query.anew().where(query.schema.row_id() > table.body.bit_count() if table.total else exp.false())


def _sorted_keys(order: _Order, query: Query, target: Column | Table) -> exp.Select:
    key = _key(query, target)
    return (query.with_key(target) if isinstance(target, Column) else query).select(key).order_by(order(key))


def _leading(order: _Order, query: Query, target: Column | Table, n: float) -> Query:
    return query.where(_key(query, target).isin(query=_sorted_keys(order, query, target).limit(int(n))))


def _nth(order: _Order, query: Query, target: Column | Table, n: float) -> Query:
    keys = _sorted_keys(order, query, target)
    if isinstance(target, Column):  # With DISTINCT, some versions of SQLite lose the OFFSET if the key is fixed.
        keys = keys.group_by(_key(query, target))
    return query.where(_key(query, target).eq(keys.limit(1).offset(int(n) - 1).subquery()))


def _longest_run(query: Query, table: Table) -> Query:
    """Within a run, a row's position less its rank among the chosen rows stays the same."""
    row, position, run = query.schema.row_id(), exp.column("pos"), exp.column("run")
    rank = exp.Window(this=exp.RowNumber(), order=exp.Order(expressions=[ascending(row)]), over="OVER")
    runs = query.select(row.as_("pos"), (row - rank).as_("run")).subquery("runs")
    sizes = descending(exp.Count(this=exp.Star())), ascending(run)
    longest = exp.select(run).from_(runs.copy()).group_by(run).order_by(*sizes).limit(1)
    members = exp.select(position).from_(runs).where(run.eq(longest.subquery()))
    return query.anew().where(row.isin(query=members))


TRANSLATIONS.update(
    {
        selections.blank: lambda query, column: query.where(_is_blank(query, column)),
        selections.filled: lambda query, column: query.where(_is_blank(query, column).not_()),
        selections.argmax: partial(_extreme, exp.Max),
        selections.argmin: partial(_extreme, exp.Min),
        selections.first: partial(_extreme, exp.Min),
        selections.last: partial(_extreme, exp.Max),
        selections.next_: partial(_shifted, operator.add),
        selections.previous: partial(_shifted, operator.sub),
        selections.above: partial(_beyond, operator.lt, exp.Min),
        selections.below: partial(_beyond, operator.gt, exp.Max),
        selections.same_as: _same_as,
        selections.more_than: partial(_beyond, operator.gt, exp.Max),
        selections.less_than: partial(_beyond, operator.lt, exp.Min),
        selections.total_row: _total_row,
        selections.top: partial(_leading, descending),
        selections.bottom: partial(_leading, ascending),
        selections.nth_largest: partial(_nth, descending),
        selections.nth_smallest: partial(_nth, ascending),
        selections.head: partial(_leading, ascending),
        selections.tail: partial(_leading, descending),
        selections.nth: partial(_nth, ascending),
        selections.longest_run: _longest_run,
    }
)
