"""Outputs in SQL."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import TypeAlias

from sqlglot import exp

from executors.language.arithmetic import PLACES, is_exact
from executors.language.operators import groups, outputs
from executors.sql.nodes import Node, ascending, constant, count_rows, divide
from executors.sql.query import Query
from executors.sql.translations import TRANSLATIONS
from executors.tables.column import Column
from executors.tables.table import Table
from executors.values.numbers import MAX_DIGITS

_Aggregate: TypeAlias = type[exp.Func]


def _of(aggregate: _Aggregate, query: Query, column: Column) -> Node:
    return aggregate(this=query.schema.key(column))


def _rounded(figure: Node) -> Node:
    rounded = exp.Round(this=figure, decimals=exp.convert(PLACES))
    # So that PostgreSQL, which rounds only decimals, gets a cast.
    figure.type = rounded.type = exp.DataType.build("DOUBLE")
    return rounded


def _aggregate(aggregate: _Aggregate, query: Query, column: Column) -> exp.Select:
    return query.select(_of(aggregate, query, column))


def _count_distinct(query: Query, column: Column) -> exp.Select:
    return query.select(exp.Count(this=exp.Distinct(expressions=[query.schema.value(column)])))


def _percent(query: Query, table: Table) -> exp.Select:
    return query.select(divide(count_rows() * 100, query.body().scalar(count_rows())))


def _share(query: Query, column: Column) -> exp.Select:
    total = _of(exp.Sum, query, column)
    return query.select(divide(total * 100, query.body().scalar(total)))


def _whether(query: Query, table: Table, then: str, otherwise: str) -> exp.Select:
    return query.select(exp.case().when(count_rows() > 0, constant(then)).else_(constant(otherwise)))


def _comparable(total: Node, columns: Sequence[Column]) -> Node:
    """One column's total, in a type that suits them all. DuckDB's UNION would round fractions to fit the widest."""
    if not is_exact(*columns):
        return _rounded(total)
    places = {column.places or 0 for column in columns}
    if len(places) == 1:
        return total
    whole_digits = max(column.traits.digits - (column.places or 0) for column in columns if column.traits)
    return exp.cast(
        total, f"DECIMAL({MAX_DIGITS}, {max(places)})" if whole_digits + max(places) < MAX_DIGITS else "DOUBLE"
    )


def _headers(aggregate: _Aggregate, query: Query, *targets: Column | Table) -> exp.Select:
    columns: Sequence[Column] = query.table.series if isinstance(targets[0], Table) else targets  # type: ignore[assignment]
    if not columns:
        return exp.select(exp.null()).where(exp.false())
    sums: list[exp.Query] = [
        query.select(
            exp.convert(place).as_("place"),
            constant(column.name).as_("header"),
            _comparable(_of(exp.Sum, query, column), columns).as_("total"),
        )
        for place, column in enumerate({column.name: column for column in columns}.values(), 1)
    ]
    total = exp.column("total")
    best = exp.select(aggregate(this=total.copy())).from_("sums").subquery()
    winners = exp.select(exp.column("header")).from_("sums").where(total.eq(best))
    union = reduce(lambda one, other: one.union(other, distinct=False, copy=False), sums)
    return winners.order_by(ascending(exp.column("place"))).with_("sums", union)


def _groups(query: Query, column: Column, *selected: Node) -> exp.Select:
    return query.with_value(column).select(*selected).group_by(query.schema.value(column))


def _figure(aggregate: _Aggregate | None, query: Query, of: Sequence[Column]) -> Node:
    return _of(aggregate, query, of[0]) if aggregate else count_rows()


def _by(aggregate: _Aggregate | None, query: Query, column: Column, *of: Column) -> exp.Select:
    return _groups(query, column, query.schema.value(column), _figure(aggregate, query, of)).order_by(
        query.group_order(column)
    )


def _best_groups(
    extreme: _Aggregate, aggregate: _Aggregate | None, query: Query, column: Column, *of: Column
) -> exp.Select:
    figure = _figure(aggregate, query, of)
    if aggregate is exp.Avg or not is_exact(*of):
        figure = _rounded(figure)
    figures = _groups(query, column, figure.as_("figure")).subquery("grouped")
    best = exp.select(extreme(this=exp.column("figure"))).from_(figures).subquery()
    return (
        _groups(query, column, query.schema.value(column)).having(figure.eq(best)).order_by(query.group_order(column))
    )


def _count_range(query: Query, column: Column) -> exp.Select:
    size = exp.column("size")
    sizes = _groups(query, column, count_rows().as_("size")).subquery("grouped")
    return exp.select(exp.Max(this=size) - exp.Min(this=size.copy())).from_(sizes)


TRANSLATIONS.update(
    {
        outputs.select: lambda query, column: query.listing(query.schema.value(column)),
        outputs.count: lambda query, table: query.select(count_rows()),
        outputs.count_distinct: _count_distinct,
        outputs.percent: _percent,
        outputs.sum_: partial(_aggregate, exp.Sum),
        outputs.average: partial(_aggregate, exp.Avg),
        outputs.max_: partial(_aggregate, exp.Max),
        outputs.min_: partial(_aggregate, exp.Min),
        outputs.range_: lambda q, column: q.select(_of(exp.Max, q, column) - _of(exp.Min, q, column)),
        outputs.ratio: lambda q, column: q.select(divide(_of(exp.Max, q, column), _of(exp.Min, q, column))),
        outputs.share: _share,
        outputs.combined: lambda q, one, other: q.select(_of(exp.Sum, q, one) + _of(exp.Sum, q, other)),
        outputs.difference: lambda q, one, other: q.select(exp.Abs(this=_of(exp.Sum, q, one) - _of(exp.Sum, q, other))),
        outputs.whether: _whether,
        outputs.larger_column: partial(_headers, exp.Max),
        outputs.smaller_column: partial(_headers, exp.Min),
        outputs.largest_column: partial(_headers, exp.Max),
        outputs.smallest_column: partial(_headers, exp.Min),
        groups.most_common: partial(_best_groups, exp.Max, None),
        groups.least_common: partial(_best_groups, exp.Min, None),
        groups.count_range: _count_range,
        groups.largest_sum: partial(_best_groups, exp.Max, exp.Sum),
        groups.smallest_sum: partial(_best_groups, exp.Min, exp.Sum),
        groups.largest_average: partial(_best_groups, exp.Max, exp.Avg),
        groups.smallest_average: partial(_best_groups, exp.Min, exp.Avg),
        groups.count_by: partial(_by, None),
        groups.sum_by: partial(_by, exp.Sum),
        groups.average_by: partial(_by, exp.Avg),
    }
)
