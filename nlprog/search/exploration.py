"""Systematic exploration: a breadth-first walk of the state graph for programs that give the answer."""

import heapq
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import Annotated, TypeAlias

from msgspec import Meta

from executors.column import Column
from executors.matching import Answer
from executors.operators import Gives, Role
from executors.parts import Part
from executors.rows import Rows
from nlprog.search.graph import Graph, Route, State, can_output, try_selection
from nlprog.search.linking import LinkKind
from nlprog.search.moves import NO_COLUMN, Move
from nlprog.search.question import Mention
from nlprog.settings import Count, Settings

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
    tried = [i for i, move in enumerate(moves) if not prune or graph.is_cued(move) or _is_quiet(graph, move)]

    @cache
    def holds_answer(column: Column) -> bool:
        return answer.matches(()) or any(map(answer.admits, column.by_value.ascending))

    def is_hopeful(move: Move) -> bool:
        match move.step.operator.gives:
            case Gives.CELLS:
                return holds_answer(move.arguments[0])
            case Gives.NUMBER:
                return answer.is_number or answer.matches((None,))
            case Gives.WORDS:
                return any(map(answer.admits, move.step.literals or table.by_name))  # type: ignore[arg-type]
        return answer.is_grouped

    outputs = [i for i in tried if moves[i].role is Role.OUTPUT and is_hopeful(moves[i])]
    if not outputs:
        return []

    @cache
    def solutions(rows: Rows) -> list[int]:
        right = [i for i in outputs if can_output(moves[i], rows, grammar) and answer.matches(moves[i].run(rows))]
        if prune and any(moves[i].step.name == "count" for i in right):
            return [i for i in right if graph.is_cued(moves[i])]
        return right

    keep_empty = not prune or bool(solutions(0))
    steps = [i for i in tried if moves[i].role is not Role.OUTPUT]
    own = [i for i in steps if i in graph.own_moves and (keep_empty or moves[i].run(table.body))]
    own.sort(key=lambda i: _cost(graph, moves[i]))
    shared = [i for i in steps if i not in graph.own_moves]

    @cache
    def selected(rows: Rows) -> list[tuple[int, Rows]]:
        return [(i, after) for i in shared if (after := try_selection(moves[i], rows, table)) is not None]

    entrances: dict[State, list[tuple[State, int]]] = {graph.root: []}
    queue = [graph.root]
    for state in queue:
        if not graph.may_continue(state) or len(queue) >= config.budget:
            break
        for index, rows in (*graph.row_moves(state, own), *selected(state.rows)):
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
        if not prune or moves[index].step.name != "whether" or _is_test([moves[i] for i in route])
    ]
    return [route for _, route in heapq.nsmallest(config.capacity, found)]


def _is_quiet(graph: Graph, move: Move) -> bool:
    """A question such as "How many teams...?" can mean different teams without saying so, if Team is a column."""
    return move.step.name == "count_distinct" and graph.mentions[move.column][0] > Mention.NONE


def _is_test(steps: list[Move]) -> bool:
    """Whether steps could settle a yes-or-no question. Any steps at all give the right word half of the time."""
    names = [move.step.name for move in steps]
    if not steps or "either" in names or (steps[-1].role is Role.SELECTION and names[-1] not in ("blank", "filled")):
        return False
    return not any(a.role is b.role is Role.FILTER and a.column == b.column for a, b in pairwise(steps))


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
    unnamed += 0.0 if move.part is None else 0.2 if move.part in (Part.FIRST, Part.NUMBER, Part.YEAR) else 0.4
    if move.link_kind is None:
        return 1.0 + unnamed + 0.3 * (move.role is Role.OUTPUT and move.step.name not in ("select", "count"))
    names_cells = move.step.name in ("equals", "either") and isinstance(move.step.literals[0], str)
    return 0.6 + (0.0 if names_cells else unnamed) + _LINK_COSTS.get(move.link_kind, 0.0)
