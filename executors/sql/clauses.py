"""Clauses in SQL. Each takes a query and the steps that follow it, then its own arguments."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from sqlglot import exp

from executors.errors import ProgramError
from executors.language import clauses
from executors.language.expression import Call, Expression
from executors.language.frames import Grouped, Sorted
from executors.language.operators import outputs, selections
from executors.language.program import Step
from executors.sql.functions.aggregates import grouping
from executors.sql.nodes import Node, as_key, ascending, empties_last, is_null, window
from executors.sql.scopes.derived import CteScope, in_cte
from executors.sql.scopes.scope import Aspect, FrameQuery, SortKey
from executors.sql.scopes.tables import TableScope
from executors.sql.translations import CLAUSE_TRANSLATIONS

Later: TypeAlias = Sequence[Step]

_BEYOND_THE_ROWS = {
    *(selections.next_, selections.previous, selections.above, selections.below, selections.longest_run),
    *(selections.same_as, selections.more_than, selections.less_than, selections.total_row),
    *(outputs.percent, outputs.share),
}


def needs_whole_frame(steps: Later) -> bool:
    """Whether a step on this frame reads rows that earlier ones left out, so that no CTE may drop them."""
    for step in steps:
        if step.operator in (clauses.group, clauses.sort):
            break
        if step.operator in _BEYOND_THE_ROWS or not step.operator.is_built_in:
            return True
    return False


def without_limit(query: FrameQuery) -> FrameQuery:
    """A query to which conditions or an order can be added."""
    return query if query.limit is None else in_cte(query, "leading_rows")


def _where(query: FrameQuery, later: Later, condition: Call) -> FrameQuery:
    query.table.passing(condition)  # It raises the error, if the condition does not fit.
    query = without_limit(query)
    return query.where(query.schema.condition(condition))


def _group(query: FrameQuery, later: Later, *keys: Expression) -> FrameQuery:
    groups = grouping(query, keys, [argument for step in later for argument in step.arguments])
    order = [SortKey(key, False, aspect) for aspect in (Aspect.KEY, Aspect.VALUE) for key in keys]
    groups = replace(groups, order=tuple(order))
    return in_cte(groups) if needs_whole_frame(later) or not keys else groups


def _sort(query: FrameQuery, later: Later, *keys: Expression) -> FrameQuery:
    query, directed = without_limit(query), list(map(clauses.direction_of, keys))
    ties = [(key, directed[-1][1]) for key in query.table.keys] if isinstance(query.table, Grouped) else []
    order = (*(SortKey(*key) for key in (*directed, *ties)), *query.order)
    query = replace(query, table=Sorted(query.table, 0, directed), order=order)
    return in_cte(query, "sorted") if needs_whole_frame(later) else query


def _leaders(
    query: FrameQuery, later: Later, column: Expression, n: float, *keys: Expression, descends: bool
) -> FrameQuery:
    query = without_limit(query)
    for expression in (column, *keys):
        query.table.column(expression)
    measure, partition = query.schema.node(column, Aspect.KEY), [query.schema.node(key, Aspect.VALUE) for key in keys]
    ranked = query.where(is_null(measure).not_())
    if needs_whole_frame(later):  # The other rows stay in the CTE, and are ranked apart.
        whole = CteScope(query.anew(), "marked")
        is_kept = whole.expose(exp.and_(*ranked.conditions), "is_kept")
        partition = [is_kept, *(whole.node(key, Aspect.VALUE) for key in keys)]
        ranked, measure = replace(query, schema=whole, conditions=()), whole.node(column, Aspect.KEY)
    scope = CteScope(ranked, "ranked")
    rank = window(exp.Rank(), list(map(as_key, partition)), [empties_last(measure, descends=descends)])
    kept = [] if ranked.conditions else [scope.expose(partition[0], "is_kept")]
    return replace(query, schema=scope, conditions=(*kept, scope.expose(rank, "rank") <= int(n)))


def _show(query: FrameQuery, later: Later, *columns: Expression) -> exp.Select:
    if clauses.is_total(query.table, columns):
        query = grouping(query, (), columns)
    return query.listing(*_values(query, columns))


def _show_distinct(query: FrameQuery, later: Later, *columns: Expression) -> exp.Select:
    if clauses.is_total(query.table, columns):
        return _show(query, later, *columns)
    query = without_limit(query)
    values = _values(query, columns)
    if all(key.this in values for key in query.sort_keys()):
        return query.listing(*values).distinct()
    # Each row stands where its first copy does.
    if query.schema.is_grouping or len(query.sort_keys()) > 1 or any(value.find(exp.Select) for value in values):
        query = in_cte(query, "sorted")
        first = ascending(exp.Min(this=query.schema.row_id()))
    else:
        (key,), descends = query.sort_keys(), query.order[0].descends
        first = empties_last((exp.Max if descends else exp.Min)(this=key.this), descends=descends)
    values = _values(query, columns)
    return query.select(*values).group_by(*map(as_key, values)).order_by(first)


def _values(query: FrameQuery, columns: Sequence[Expression]) -> list[Node]:
    shown = columns or query.table.whole_row
    if not shown:
        raise ProgramError("show needs a column here")
    for expression in shown:
        query.table.column(expression)
    return [query.schema.node(expression, Aspect.VALUE) for expression in shown]


CLAUSE_TRANSLATIONS.update(
    {
        clauses.start: lambda query, later, table: TableScope(query.statement, table).all_rows().body(),
        clauses.where: _where,
        clauses.group: _group,
        clauses.sort: _sort,
        clauses.top_per: partial(_leaders, descends=True),
        clauses.bottom_per: partial(_leaders, descends=False),
        clauses.show: _show,
        clauses.show_distinct: _show_distinct,
    }
)
