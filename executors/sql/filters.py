"""Filters in SQL."""

from functools import partial

from sqlglot import exp

from executors.language.operators import filters
from executors.sql.comparisons import compare, matches, within
from executors.sql.nodes import Node, is_null
from executors.sql.query import Query
from executors.sql.translations import TRANSLATIONS
from executors.tables.column import Column
from executors.values.types import Bound, Literal, Phrase


def matches_any(query: Query, column: Column, *literals: Literal) -> Node:
    tests = [matches(query, column, literal) for literal in literals]
    if tests[1:] and all(isinstance(test, exp.EQ) and test.this == tests[0].this for test in tests):
        listed: Node = tests[0].this.isin(*(test.expression for test in tests))
        return listed
    return exp.or_(*tests)


def matches_none(query: Query, column: Column, *literals: Literal) -> Node:
    """Empty cells pass."""
    match = matches_any(query, column, *literals)
    if isinstance(match, exp.Or):
        return exp.and_(*(matches_none(query, column, literal) for literal in literals))
    unlike = match.this.neq(match.expression) if isinstance(match, exp.EQ) else match.not_()
    tested = (match.this if isinstance(match, exp.And) else match).this
    may_lack = query.may_lack_value if isinstance(literals[0], str | Phrase) else query.may_lack_key
    return exp.or_(unlike, is_null(tested)) if isinstance(tested, exp.Case) or may_lack(column) else unlike


def _compare(sign: str, query: Query, column: Column, bound: Bound) -> Query:
    return query.where(compare(query, column, sign, bound))


def _between(query: Query, column: Column, low: Bound, high: Bound) -> Query:
    return query.where(within(compare(query, column, ">=", low), compare(query, column, "<=", high)))


TRANSLATIONS.update(
    {
        filters.equals: lambda query, column, value: query.where(matches(query, column, value)),
        filters.differs: lambda query, column, value: query.where(matches_none(query, column, value)),
        filters.either: lambda query, column, *values: query.where(matches_any(query, column, *values)),
        filters.greater: partial(_compare, ">"),
        filters.less: partial(_compare, "<"),
        filters.at_least: partial(_compare, ">="),
        filters.at_most: partial(_compare, "<="),
        filters.between: _between,
    }
)
