"""Conditions beyond the filters. Nothing negates one, so a NULL among them counts as false."""

import re
from functools import partial

from sqlglot import exp

from executors.language.expression import Call
from executors.language.functions import conditions
from executors.sql.calendar import Calendar, without_midnight
from executors.sql.comparisons import SIGNS, compare, text_of
from executors.sql.filters import matches_any, matches_none
from executors.sql.nodes import Node, constant, is_null
from executors.sql.schema import DATED
from executors.sql.scopes.scope import Operand, Scope
from executors.sql.scopes.tables import TableScope
from executors.sql.translations import FUNCTION_TRANSLATIONS
from executors.tables.column import Kind
from executors.values.typed import Type
from executors.values.types import Bound

_WILDCARDS = re.compile(r"[%_\\]")


def _outside(scope: Scope, column: Operand, low: Bound, high: Bound) -> Node:
    return exp.or_(compare(scope.all_rows(), column, "<", low), compare(scope.all_rows(), column, ">", high))


def _like(pattern: str, scope: Scope, column: Operand, text: str) -> Node:
    """In `pattern`, {} stands for the text."""
    is_text = scope.dialect == "sqlite" or column.type is Type.TEXT
    cell = column.value_sql if is_text else text_of(column.value_sql, column.type)
    if scope.dialect == "sqlite" and any(not c.isascii() and c.lower() != c.upper() for c in text):
        # SQLite's LIKE knows the two cases of ASCII letters only.
        letters = "".join(map(_in_either_case, text))
        return exp.Glob(this=cell, expression=constant(pattern.replace("%", "*").format(letters)))
    like = exp.Like if scope.dialect == "sqlite" else exp.ILike
    if not _WILDCARDS.search(text):
        return like(this=cell, expression=constant(pattern.format(text)))
    escaped = constant(pattern.format(re.sub(r"[%_!]", r"!\g<0>", text)))
    return exp.Escape(this=like(this=cell, expression=escaped), expression=constant("!"))


def _in_either_case(character: str) -> str:
    cases = sorted({case for case in (character, character.lower(), character.upper()) if len(case) == 1})
    return f"[{''.join(cases)}]" if len(cases) > 1 or character in "*?[" else character


def _compare(scope: Scope, one: Operand, sign: str, other: Operand) -> Node:
    sides = [one.key_sql, other.key_sql]
    if one.kind is Kind.TEXT and one.type is not other.type:
        sides = [text_of(side.key_sql, side.type) for side in (one, other)]
    elif one.kind is Kind.DATE and not {one.type, other.type} <= DATED:
        text = Calendar(scope.dialect).text
        sides = [without_midnight(text(side.key_sql) if side.type in DATED else side.key_sql) for side in (one, other)]
    elif one.kind is Kind.DATE:
        # In SQLite's text, a reader may have spelled midnight in one of them and not in the other.
        may_differ = scope.dialect == "sqlite" and any(s.traits and s.type is Type.TIMESTAMP for s in (one, other))
        sides = [without_midnight(side.date_sql) if may_differ else side.date_sql for side in (one, other)]
    node: Node = SIGNS[sign](*sides)
    return node


def _has(scope: TableScope, children: str, *tests: Call) -> Node:
    own, linked = _links(scope, children, tests, only_filled=False)
    return _is_among(own, linked)


def _has_no(scope: TableScope, children: str, *tests: Call) -> Node:
    """NOT IN passes nothing if its list holds a NULL. NOT EXISTS has no such trap, but is quadratic in SQLite."""
    own, linked = _links(scope, children, tests, only_filled=True)
    return exp.or_(_is_among(own, linked).not_(), *map(is_null, own))


def _links(
    scope: TableScope, children: str, tests: tuple[Call, ...], *, only_filled: bool
) -> tuple[list[Node], exp.Select]:
    """The columns by which children find a row, and those that the children who pass are looking for."""
    path = scope.statement.database.resolve_children(scope.name, children)
    *before, last = path
    child = TableScope(scope.statement, path[0].child)
    links = [child.joins.column(tuple(before), name) for name in last.columns]
    rows = child.all_rows().body().where(*map(child.condition, tests))
    if before:
        rows = rows.where(child.joins.has_parent(tuple(before)))
    if only_filled:
        rows = rows.where(*(is_null(link).not_() for link in links))
    return [scope.joins.column((), name) for name in last.parent_columns], rows.select(*links)


def _is_among(columns: list[Node], rows: exp.Select) -> Node:
    copies = [column.copy() for column in columns]
    return exp.In(this=exp.Tuple(expressions=copies) if copies[1:] else copies[0], query=rows.subquery())


FUNCTION_TRANSLATIONS.update(
    {
        conditions.any_of: lambda scope, *tests: exp.or_(*tests),
        conditions.all_of: lambda scope, *tests: exp.and_(*tests),
        conditions.one_of: lambda scope, column, *values: matches_any(scope.all_rows(), column, *values),
        conditions.none_of: lambda scope, column, *values: matches_none(scope.all_rows(), column, *values),
        conditions.outside: _outside,
        conditions.contains: partial(_like, "%{}%"),
        conditions.starts_with: partial(_like, "{}%"),
        conditions.ends_with: partial(_like, "%{}"),
        conditions.is_empty: lambda scope, column: is_null(column.value_sql),
        conditions.is_filled: lambda scope, column: is_null(column.value_sql).not_(),
        conditions.compare: _compare,
        conditions.has: _has,
        conditions.has_no: _has_no,
    }
)
