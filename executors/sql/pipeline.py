"""A program as SQL on the source's own tables.

One SELECT does its work in a fixed order: FROM, WHERE, GROUP BY, HAVING, ORDER BY, LIMIT. Steps join it while they
come in that order, and any other step first turns it into a CTE.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlglot import exp

from executors.language.interpreter import bind
from executors.language.operator import Role
from executors.language.operators import groups, outputs, selections
from executors.language.program import Program, Step
from executors.sql.clauses import needs_whole_frame, without_limit
from executors.sql.scopes.derived import CteScope, in_cte
from executors.sql.scopes.scope import FrameQuery, Operand
from executors.sql.scopes.statement import Statement
from executors.sql.scopes.tables import TableScope
from executors.sql.spelling import with_is_not_null
from executors.sql.translations import CLAUSE_TRANSLATIONS, translation_of
from executors.tables.database import Database

_BY_POSITION = (selections.first, selections.last, selections.head, selections.tail, selections.nth)


def compile_pipeline(program: Program, database: Database, dialect: str) -> exp.Select:
    statement = Statement(database, dialect)
    result: Any = TableScope(statement, next(iter(database.tables))).all_rows().body()
    for place, step in enumerate(program.steps, 1):
        result = _advance(result, step, program.steps[place:])
    return with_is_not_null(statement.finish(result))


def _advance(query: FrameQuery, step: Step, later: Sequence[Step]) -> Any:
    """The next query or, after an output, the SELECT."""
    if step.operator in CLAUSE_TRANSLATIONS:
        return CLAUSE_TRANSLATIONS[step.operator](query, later, *step.arguments)
    bind(step, query.table)  # It raises the error, if the step does not fit.
    if step.operator in (selections.head, selections.first) and not needs_whole_frame(later):
        (n,) = step.literals or (1.0,)
        return replace(query, limit=min(int(n), query.limit or int(n)))  # type: ignore[arg-type]
    query = _ready_for(step, query, later)
    columns = [Operand(query.schema, operand) for operand in step.operands]
    return translation_of(step.operator)(query, *(tuple(columns) or (query.table,)), *step.literals)


def _ready_for(step: Step, query: FrameQuery, later: Sequence[Step]) -> FrameQuery:
    """The same rows, in a CTE if the step cannot join their SELECT."""
    operator = step.operator
    if operator is outputs.select:
        return query
    if operator.role is Role.FILTER or operator.tests_cells:
        return without_limit(query)
    if needs_whole_frame([step, *later]):
        return query  # `group` or `sort` saw that, and wrote a CTE of the whole frame.
    if query.schema.is_grouping or query.limit is not None or _needs_plain_columns(step, query):
        return in_cte(query)
    # A selection repeats the conditions in its subquery, so each further one would double the text.
    subqueries = sum(1 for condition in query.conditions for _ in condition.find_all(exp.Select))
    return in_cte(query) if operator.role is Role.SELECTION and subqueries > 1 else query


def _needs_plain_columns(step: Step, query: FrameQuery) -> bool:
    """Whether it reads the places of sorted rows, or groups by a subquery. Only a CTE can give those as columns."""
    is_grouped_output = step.operator.function.__module__ == groups.__name__
    is_numbered = isinstance(query.schema, CteScope) and query.schema.inner.order == query.order
    if query.order and not is_numbered and (step.operator in _BY_POSITION or is_grouped_output):
        return True
    return is_grouped_output and bool(Operand(query.schema, step.operands[0]).value_sql.find(exp.Select))
