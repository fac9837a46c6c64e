"""Aggregates. SQLite lacks the statistical ones, so there they are worked out from window functions in a CTE."""

from collections.abc import Iterable, Sequence
from functools import partial

from sqlglot import exp

from executors.language.expression import Argument, Call, Expression, walk
from executors.language.functions import aggregates
from executors.sql.comparisons import text_of
from executors.sql.nodes import (
    Node,
    ascending,
    call,
    constant,
    count_rows,
    descending,
    divide,
    empties_last,
    is_null,
    substring,
    window,
)
from executors.sql.scopes.derived import CteScope, GroupScope, in_cte
from executors.sql.scopes.scope import Aspect, FrameQuery, Operand, no_words
from executors.sql.translations import ASPECT_TRANSLATIONS, FUNCTION_TRANSLATIONS
from executors.tables.column import Kind
from executors.values.typed import Type

_STATISTICS = ("median", "percentile", "deviation", "correlation")
_SUBQUERIES = ("overall", "has", "has_no")
_KEY_WIDTH = len("2024-03-02 09:30:00.000000000")


def grouping(rows: FrameQuery, keys: Sequence[Expression], read: Iterable[Argument]) -> FrameQuery:
    """The groups of some rows. `read` holds every expression that will be asked of them."""
    needs_windows = rows.statement.dialect == "sqlite" and _calls_any(read, _STATISTICS)
    if rows.schema.is_grouping or rows.limit is not None or _calls_any(keys, _SUBQUERIES):
        rows = in_cte(rows)
    return GroupScope(in_cte(rows, "measured") if needs_windows else rows, keys).all_rows()


def _calls_any(arguments: Iterable[Argument], names: Sequence[str]) -> bool:
    return any(isinstance(part, Call) and part.name in names for argument in arguments for part in walk(argument))


def _count_if(groups: GroupScope, condition: Node) -> Node:
    return exp.Filter(this=count_rows(), expression=exp.Where(this=condition))


def _extreme(aggregate: type[exp.Func], groups: GroupScope, aspect: Aspect, column: Operand) -> Node:
    if aspect is Aspect.WORDS:
        raise no_words(f"the lowest or highest {column.name}")
    if column.kind is Kind.DATE and aspect is Aspect.VALUE:
        return _extreme_cell(aggregate, groups.dialect, column)
    return aggregate(this=text_of(column.key_sql, column.type) if column.kind is Kind.TEXT else column.key_sql)


def _extreme_cell(aggregate: type[exp.Func], dialect: str, dates: Operand) -> Node:
    """The earliest or latest date as its cell spells it. Between two spellings of one date, their text decides."""
    cell, key = dates.value_sql, dates.key_sql
    if cell == key or dates.type is Type.DATE:  # Days that are written year first are in order as text.
        return aggregate(this=cell)
    if dialect == "sqlite":  # It has no arrays, so the cell travels behind its key.
        padded = substring(exp.DPipe(this=key, expression=constant(" " * _KEY_WIDTH)), 0, _KEY_WIDTH)
        return call("SUBSTR", aggregate(this=exp.DPipe(this=padded, expression=cell)), _KEY_WIDTH + 1)
    order = descending if aggregate is exp.Max else ascending
    cells = exp.ArrayAgg(this=exp.Order(this=cell, expressions=[order(key), order(cell)]))
    dated = exp.paren(exp.Filter(this=cells, expression=exp.Where(this=is_null(key).not_())))
    return exp.Bracket(this=dated, expressions=[exp.convert(1)], offset=1)


def _percentile(groups: GroupScope, column: Operand, rank: float) -> Node:
    fraction, key = constant(round(rank / 100, 15)), column.key_sql
    if groups.dialect == "sqlite":
        return exp.Sum(this=key * _percentile_weight(groups, column, fraction))
    if groups.dialect == "postgres":
        order = exp.Order(expressions=[exp.Ordered(this=key)])
        return exp.WithinGroup(this=exp.PercentileCont(this=fraction), expression=order)
    key = key if column.places is None else exp.cast(key, "DOUBLE")  # DuckDB would round it to a decimal's places.
    return call("MEDIAN", key) if rank == 50 else call("QUANTILE_CONT", key, fraction)


def _percentile_weight(groups: GroupScope, column: Operand, fraction: Node) -> Node:
    """The two numbers on either side of the percentile share a weight of 1, and the others have none."""
    rows, partition = _windowed(groups)
    key = rows.inner.schema.key(column)
    place = window(exp.RowNumber(), partition, [empties_last(key)]) - 1
    wanted = fraction * (window(exp.Count(this=key), partition, []) - 1)
    return rows.expose(call("MAX", 0, 1 - exp.Abs(this=place - wanted)), "weight")


def _deviation(groups: GroupScope, column: Operand) -> Node:
    if groups.dialect != "sqlite":
        return exp.StddevSamp(this=column.key_sql)
    offset = _from_mean(groups, _windowed(groups)[0].inner.schema.key(column))
    return exp.Sqrt(this=divide(exp.Sum(this=offset * offset), exp.Count(this=offset) - 1))


def _correlation(groups: GroupScope, one: Operand, other: Operand) -> Node:
    x, y = one.key_sql, other.key_sql
    if groups.dialect == "duckdb":
        return exp.Nullif(this=call("CORR", x, y), expression=constant("NaN"))
    if groups.dialect == "postgres":
        figure = call("CORR", x, y)
    else:
        inner = _windowed(groups)[0].inner.schema
        a, b = inner.key(one), inner.key(other)
        dx, dy = _from_mean(groups, _paired(a, b)), _from_mean(groups, _paired(b, a))
        figure = divide(exp.Sum(this=dx * dy), exp.Sqrt(this=exp.Sum(this=dx * dx) * exp.Sum(this=dy * dy)))
    # Rounding can make a column that never varies seem to.
    varies = (exp.Min(this=side.copy()) < exp.Max(this=side) for side in (_paired(x, y), _paired(y, x)))
    return exp.case().when(exp.and_(*varies), figure)


def _paired(number: Node, other: Node) -> Node:
    return exp.case().when(is_null(other).not_(), number)


def _from_mean(groups: GroupScope, number: Node) -> Node:
    rows, partition = _windowed(groups)
    return rows.expose(number - window(exp.Avg(this=number.copy()), partition, []), "from_mean")


def _windowed(groups: GroupScope) -> tuple[CteScope, list[Node]]:
    """The CTE that `grouping` put under the groups, and their keys inside it."""
    rows = groups.rows.schema
    assert isinstance(rows, CteScope)
    return rows, [rows.inner.schema.node(key, Aspect.VALUE) for key in groups.keys]


FUNCTION_TRANSLATIONS.update(
    {
        aggregates.count: lambda groups: count_rows(),
        aggregates.count_if: _count_if,
        aggregates.share: lambda groups, condition: divide(_count_if(groups, condition) * 100, count_rows()),
        aggregates.count_distinct: lambda groups, column: exp.Count(this=exp.Distinct(expressions=[column.value_sql])),
        aggregates.sum_: lambda groups, column: exp.Sum(this=column.key_sql),
        aggregates.average: lambda groups, column: exp.Avg(this=column.key_sql),
        aggregates.median: lambda groups, column: _percentile(groups, column, 50),
        aggregates.percentile: _percentile,
        aggregates.deviation: _deviation,
        aggregates.correlation: _correlation,
    }
)
ASPECT_TRANSLATIONS.update({aggregates.min_: partial(_extreme, exp.Min), aggregates.max_: partial(_extreme, exp.Max)})
