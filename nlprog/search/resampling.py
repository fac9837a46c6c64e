"""Telling programs apart by what they do on other tables (after Lee, Kim and Jung 2023)."""

from functools import lru_cache
from math import exp
from random import Random

from executors.errors import ProgramError
from executors.language.interpreter import interpret
from executors.language.program import Program
from executors.tables.resampling import resample
from executors.tables.table import Table
from nlprog.search.graph import Graph, Route
from nlprog.search.ranking import move_cost

_MIN_SUPPORT = 0.3
"""A program stays if it has this share of the best program's support."""


def drop_dissenters(graph: Graph, routes: list[Route], resamples: int) -> list[Route]:
    """The routes whose results on resampled tables agree with the others'. Plausible programs have more votes."""
    if not resamples or len(routes) < 3 or not graph.table.body:
        return routes
    tables = _resampled(graph.table, resamples)
    results = [[_result(program, table) for table in tables] for program in map(graph.program, routes)]
    votes = [exp(-sum(move_cost(graph, index) for index in route)) for route in routes]
    support = [
        sum(
            vote * sum(a == b for a, b in zip(result, other, strict=True))
            for vote, other in zip(votes, results, strict=True)
        )
        for result in results
    ]
    return [route for route, backing in zip(routes, support, strict=True) if backing >= _MIN_SUPPORT * max(support)]


@lru_cache(maxsize=1 << 11)
def _resampled(table: Table, count: int) -> list[Table]:
    rows = list(zip(*(column.cells[: table.body.bit_length()] for column in table.columns), strict=True))
    random, kinds = Random(0), [column.kind for column in table.columns]
    return [Table(list(table.by_name), resample(rows, random)[:40], kinds) for _ in range(count)]


def _result(program: Program, table: Table) -> frozenset[object] | None:
    try:
        return frozenset(interpret(program, table))
    except ProgramError:  # A part of a column may be too rare in this table.
        return None
