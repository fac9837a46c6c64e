"""Filters and selections in SQL."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from sqlglot import exp

from executors.language.operators import filters, selections
from executors.sql.query import Node, Query, ascending, constant, descending, is_null
from executors.sql.translations import TRANSLATIONS
from executors.tables.column import Column, Kind, spaced
from executors.tables.table import Table
from executors.tables.traits import PLACEHOLDERS
from executors.values.text import words
from executors.values.typed import Type
from executors.values.types import Bound, Date, Literal, Moment, Phrase

_Compare = Callable[[Any, Any], Any]
_Order = Callable[[Node], exp.Ordered]
_DATE_OFFSETS = (0, 5, 8, 11)


def _eq(left: Node, right: Node) -> Node:
    return left.eq(right)


def _key_and_bound(query: Query, column: Column, bound: Bound) -> tuple[Node, Node]:
    """The two sides of a comparison. Dates compare on the bound's known parts, if the cell knows the first of them."""
    key: Node = query.schema.key(column)
    if isinstance(bound, Moment):
        return key, constant(str(bound))
    if not isinstance(bound, Date):
        return key, constant(bound, column.places)
    parts = bound.known
    start, end = _DATE_OFFSETS[parts.start], _DATE_OFFSETS[parts.stop] - 1
    has_times = column.traits and column.traits.has_times
    known = key if parts == slice(0, 3) and not has_times else _substring(key, start, end)
    if column.by_key.keyed & ~column.ordering(bound)[0].keyed:
        lead_end = _DATE_OFFSETS[parts.start + 1] - 1
        known = exp.case().when(_substring(key, start, lead_end).neq(constant("0" * (lead_end - start))), known)
    return known, constant(str(bound)[start:end])


def _substring(text: Node, start: int, end: int) -> Node:
    return exp.Substring(this=text.copy(), start=exp.convert(start + 1), length=exp.convert(end - start))


def _matches(query: Query, column: Column, literal: Literal) -> Node:
    if isinstance(literal, str):
        value = query.schema.value(column)
        is_castable = not column.traits or column.traits.stored_as is Type.TEXT or column.by_value[literal]
        return (value if is_castable else exp.cast(value, "TEXT")).eq(constant(literal))
    if isinstance(literal, Phrase):
        # Folded words hold only letters, digits and points, so nothing in the pattern needs escaping.
        return query.schema.words(column).like(constant(f"%{spaced(words(literal.text))}%"))
    return _eq(*_key_and_bound(query, column, literal))


def _differs(query: Query, column: Column, literal: Literal) -> Query:
    match = _matches(query, column, literal)
    unlike = match.this.neq(match.expression) if isinstance(match, exp.EQ) else match.not_()
    index = column.by_value if isinstance(literal, str | Phrase) else column.by_key
    may_be_null = isinstance(match.this, exp.Case) or index[None]
    return query.where(exp.or_(unlike, is_null(match.this)) if may_be_null else unlike)


def _either(query: Query, column: Column, one: Literal, other: Literal) -> Query:
    a, b = _matches(query, column, one), _matches(query, column, other)
    alike = isinstance(a, exp.EQ) and isinstance(b, exp.EQ) and a.this == b.this
    return query.where(a.this.isin(a.expression, b.expression) if alike else exp.or_(a, b))


def _compare(compare: _Compare, query: Query, column: Column, bound: Bound) -> Query:
    return query.where(compare(*_key_and_bound(query, column, bound)))


def _between(query: Query, column: Column, low: Bound, high: Bound) -> Query:
    (key, least), (other_key, most) = _key_and_bound(query, column, low), _key_and_bound(query, column, high)
    return query.where(key.between(least, most)) if key == other_key else query.where(key >= least, other_key <= most)


def _is_blank(query: Query, column: Column) -> Node:
    value = query.schema.value(column)
    marks = [] if column.kind is Kind.NUMBER else sorted(PLACEHOLDERS.intersection(column.cells))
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
        filters.equals: lambda query, column, value: query.where(_matches(query, column, value)),
        filters.differs: _differs,
        filters.either: _either,
        filters.greater: partial(_compare, operator.gt),
        filters.less: partial(_compare, operator.lt),
        filters.at_least: partial(_compare, operator.ge),
        filters.at_most: partial(_compare, operator.le),
        filters.between: _between,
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
        selections.total_row: lambda query, table: query.anew().where(query.schema.row_id() > table.body.bit_count()),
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
