"""Systematic exploration: a breadth-first walk of the state graph for programs that give the answer."""

import heapq
from collections.abc import Callable
from functools import cache
from typing import Annotated, TypeAlias

from msgspec import Meta

from executors.matching import Answer
from executors.operators import Role
from executors.rows import Rows
from executors.table import Column
from nlprog.search.grammar import NO_COLUMN, Move
from nlprog.search.graph import Graph, Route, State, applies
from nlprog.search.linking import LinkKind
from nlprog.search.question import Mention
from nlprog.settings import Count, Settings

_CELL_OUTPUTS = frozenset({"select", "most_common", "least_common"})
_Ways: TypeAlias = list[tuple[float, Route]]


class SearchConfig(Settings):
    budget: Annotated[int, Meta(ge=0)] = 1500
    """States visited per question. 0 turns systematic exploration off."""
    capacity: Count = 16
    """Programs remembered per question."""
    prune: bool = True
    """Skip operators that no word of the question cues, and steps that look idle."""


def explore(graph: Graph, answer: Answer, config: SearchConfig) -> list[Route]:
    """The most plausible programs that give `answer`, best first. No state is visited twice, so no program is."""
    if not config.budget:
        return []
    moves, table, grammar = graph.moves, graph.table, graph.grammar
    prune = config.prune and not grammar.plain_select
    tried = [i for i, move in enumerate(moves) if not prune or graph.is_cued(move)]

    @cache
    def holds_answer(column: Column) -> bool:
        return answer.matches(()) or any(map(answer.admits, column.by_value.ascending))

    def is_hopeful(move: Move) -> bool:
        if move.step.name in _CELL_OUTPUTS and isinstance(move.target, Column):
            return holds_answer(move.target)
        return answer.is_number or move.step.name == "year" or answer.matches((None,))

    outputs = [i for i in tried if moves[i].role is Role.OUTPUT and is_hopeful(moves[i])]
    if not outputs:
        return []

    @cache
    def solutions(rows: Rows) -> list[int]:
        return [i for i in outputs if applies(moves[i], rows, table, grammar) and answer.matches(moves[i].run(rows))]

    keep_empty = not prune or bool(solutions(0))
    filters = [i for i in tried if moves[i].links and (keep_empty or moves[i].passing & table.body)]
    filters.sort(key=lambda i: _cost(graph, moves[i]))
    selections = [i for i in tried if moves[i].role is Role.SELECTION]

    @cache
    def selected(rows: Rows) -> list[tuple[int, Rows]]:
        return [(i, moves[i].run(rows)) for i in selections if applies(moves[i], rows, table, grammar)]

    entrances: dict[State, list[tuple[State, int]]] = {graph.root: []}
    queue = [graph.root]
    for state in queue:
        if not graph.may_continue(state) or len(queue) >= config.budget:
            break
        for index, rows in (*graph.legal_filters(state, filters), *selected(state.rows)):
            if (prune and rows == state.rows) or not (rows or keep_empty):
                continue
            if state.depth + 1 == grammar.max_row_steps and not solutions(rows):
                continue
            successor = graph.advance(state, moves[index], rows)
            if successor not in entrances:
                if len(queue) >= config.budget:
                    break
                entrances[successor] = []
                queue.append(successor)
            entrances[successor].append((state, index))

    cost = cache(lambda index: _cost(graph, moves[index]))
    ways: dict[State, _Ways] = {graph.root: [(0.0, ())]}
    found = [
        (sofar + cost(index) + _UNUSED_TOPIC_COST * graph.unused_topics(state.used_tokens), (*route, index))
        for state in queue
        for index in solutions(state.rows)
        if graph.may_use(state, moves[index].column)
        for sofar, route in _cheapest(state, entrances, ways, cost, config.capacity)
    ]
    return [route for _, route in heapq.nsmallest(config.capacity, found)]


def _cheapest(
    state: State,
    entrances: dict[State, list[tuple[State, int]]],
    ways: dict[State, _Ways],
    cost: Callable[[int], float],
    limit: int,
) -> _Ways:
    """The `limit` cheapest routes to a state, memoised in `ways`."""
    if state not in ways:
        candidates = [
            (sofar + cost(index), (*route, index))
            for before, index in entrances[state]
            for sofar, route in _cheapest(before, entrances, ways, cost, limit)
        ]
        ways[state] = sorted(candidates)[:limit]
    return ways[state]


_UNUSED_TOPIC_COST = 2.0
_MENTION_COSTS = {Mention.NONE: 0.6, Mention.PREFIX: 0.2, Mention.PART: 0.1, Mention.WHOLE: 0.0}
_LINK_COSTS = {
    LinkKind.WORD: 0.1,
    LinkKind.SIMILAR_WORD: 0.2,
    LinkKind.VALUE_IN_RANGE: 0.1,
    LinkKind.VALUE_OUT_OF_RANGE: 0.6,
    LinkKind.SPELLED_VALUE: 0.4,
    LinkKind.STOP_WORD: 1.0,
    LinkKind.UNKNOWN: 1.0,
}


def _cost(graph: Graph, move: Move) -> float:
    """How implausible a move is before any learning: long programs, weak links and unnamed columns cost more."""
    unnamed = 0.2 if move.column == NO_COLUMN else _MENTION_COSTS[graph.mentions[move.column][0]]
    if not move.links:
        return 1.0 + unnamed + 0.3 * (move.role is Role.OUTPUT and move.step.name not in ("select", "count"))
    names_cells = move.step.name in ("equals", "either") and isinstance(move.links[0].literal, str)
    return 0.6 + (0.0 if names_cells else unnamed) + max(_LINK_COSTS.get(link.kind, 0.0) for link in move.links)
