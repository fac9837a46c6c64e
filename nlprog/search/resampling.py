"""Telling programs apart by what they do on other tables (after Lee, Kim and Jung 2023)."""

from collections.abc import Sequence
from functools import lru_cache
from math import exp
from random import Random
from typing import TypeVar

from executors.errors import ProgramError
from executors.interpreter import interpret
from executors.program import Program
from executors.table import Table
from nlprog.search.graph import Graph, Route
from nlprog.search.ranking import move_cost

T = TypeVar("T")
_MIN_SUPPORT = 0.3
"""A program stays if it has this share of the best program's support."""


def resample(rows: Sequence[Sequence[T]], random: Random) -> list[list[T]]:
    """Twice as many rows, drawn with replacement, with each cell redrawn from its column with probability one half.

    So rows that a program names still turn up, but columns no longer imply each other.
    """
    return [
        [cell if random.random() < 0.5 else random.choice(rows)[i] for i, cell in enumerate(row)]
        for row in random.choices(rows, k=2 * len(rows))
    ]


def drop_dissenters(graph: Graph, routes: list[Route], resamples: int) -> list[Route]:
    """The routes whose results on resampled tables agree with the others'. Plausible programs have more votes."""
    if not resamples or len(routes) < 3 or not graph.table.body:
        return routes
    tables = _resampled(graph.table, resamples)
    results = [[_result(program, table) for table in tables] for program in map(graph.program, routes)]
    votes = [exp(-sum(move_cost(graph, index) for index in route)) for route in routes]
    support = [
        sum(
            vote * sum(a == b for a, b in zip(own, other, strict=True))
            for vote, other in zip(votes, results, strict=True)
        )
        for own in results
    ]
    return [route for route, own in zip(routes, support, strict=True) if own >= _MIN_SUPPORT * max(support)]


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
