"""Arithmetic, and other values for each row."""

from sqlglot import exp

from executors.language.expression import Expression
from executors.language.functions import scalars
from executors.sql.functions.aggregates import grouping
from executors.sql.nodes import Node, divide
from executors.sql.scopes.derived import GroupScope
from executors.sql.scopes.scope import Aspect, Operand, Scope
from executors.sql.translations import ASPECT_TRANSLATIONS, FUNCTION_TRANSLATIONS


def _percent_change(scope: Scope, before: Operand, after: Operand) -> Node:
    return divide((after.key_sql - before.key_sql) * 100, exp.Abs(this=before.key_sql))


def _only(scope: Scope, aspect: Aspect, column: Operand, condition: Node) -> Node:
    return exp.case().when(condition, scope.node(column.expression, aspect))


def _overall(scope: Scope, aspect: Aspect, aggregate: Expression) -> Node:
    source = scope.as_cte if isinstance(scope, GroupScope) else scope
    whole = grouping(source.all_rows().body(), (), [aggregate])
    return whole.scalar(whole.schema.node(aggregate, aspect))


FUNCTION_TRANSLATIONS.update(
    {
        scalars.plus: lambda scope, one, other: one.key_sql + other.key_sql,
        scalars.minus: lambda scope, one, other: one.key_sql - other.key_sql,
        scalars.times: lambda scope, one, other: one.key_sql * other.key_sql,
        scalars.divide: lambda scope, one, other: divide(one.key_sql, other.key_sql),
        scalars.percent_of: lambda scope, part, whole: divide(part.key_sql * 100, whole.key_sql),
        scalars.percent_change: _percent_change,
        scalars.absolute: lambda scope, column: exp.Abs(this=column.key_sql),
    }
)
ASPECT_TRANSLATIONS.update(
    {
        scalars.only: _only,
        scalars.per_row: lambda scope, aspect, expression: scope.node(expression, aspect),
        scalars.overall: _overall,
    }
)
