"""How plausible a program is before any learning. It decides what a memory of limited size starts with."""

from bisect import insort
from functools import cache
from itertools import pairwise
from typing import TypeAlias

from executors.language.operator import Gives, Role
from executors.tables.parts import Part
from executors.values.types import Literal
from nlprog.linking.links import LinkKind
from nlprog.linking.question import Mention
from nlprog.search.graph import Graph, Route, State
from nlprog.search.move import NO_COLUMN, Move

Entrances: TypeAlias = dict[State, list[tuple[State, int]]]
"""For each state, the states and moves that lead to it."""
_Ways: TypeAlias = list[tuple[float, Route]]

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


def move_cost(graph: Graph, index: int) -> float:
    """Long programs, weak links and columns that the question does not name cost more."""
    move = graph.moves[index]
    column_cost = 0.2 if move.column == NO_COLUMN else _MENTION_COSTS[graph.mentions[move.column][0]]
    if move.part:
        column_cost += 0.2 if move.part in (Part.FIRST, Part.NUMBER, Part.YEAR) else 0.4
    if move.link_kind is None:
        is_rare_output = move.role is Role.OUTPUT and bool(move.operator.cues)
        return 1.0 + column_cost + (0.3 if is_rare_output else 0.0)
    quotes_a_cell = isinstance(move.step.literals[0], str) and not move.operator.negates
    return 0.6 + (0.0 if quotes_a_cell else column_cost) + _LINK_COSTS.get(move.link_kind, 0.0)


class Ranking:
    """The cheapest `limit` programs among those offered."""

    def __init__(self, graph: Graph, entrances: Entrances, limit: int, *, prune: bool) -> None:
        self._graph, self._entrances, self._limit, self._prune = graph, entrances, limit, prune
        self._cost = cache(lambda index: move_cost(graph, index))
        self._ways: dict[State, _Ways] = {graph.root: [(0.0, ())]}
        self._best: _Ways = []

    @property
    def routes(self) -> list[Route]:
        return [route for _, route in self._best]

    def offer(self, state: State, outputs: list[int]) -> None:
        """Consider every route to `state`, ended by each of the outputs."""
        graph, best = self._graph, self._best
        unused = _UNUSED_TOPIC_COST * graph.unused_topics(state.used_tokens)
        for sofar, route in self._cheapest(state):
            for index in outputs:
                cost = sofar + self._cost(index) + unused
                if len(best) == self._limit and cost > best[-1][0]:
                    continue
                move = graph.moves[index]
                is_verdict = move.operator.gives is Gives.WORDS and move.step.literals
                guesses = self._prune and is_verdict and not _is_test([graph.moves[i] for i in route])
                if graph.may_use(state, move.column) and not guesses:
                    insort(best, (cost, (*route, index)))
                    del best[self._limit :]

    def _cheapest(self, state: State) -> _Ways:
        if state not in self._ways:
            ways = [
                (sofar + self._cost(index), (*route, index))
                for before, index in self._entrances[state]
                for sofar, route in self._cheapest(before)
            ]
            self._ways[state] = sorted(ways)[: self._limit]
        return self._ways[state]


def _is_test(steps: list[Move]) -> bool:
    """Whether steps could settle a yes-or-no question. Any steps at all give the right word half of the time."""
    if not steps or any(move.operator.literals == (Literal, Literal) for move in steps):
        return False
    if steps[-1].role is Role.SELECTION and not steps[-1].operator.tests_cells:
        return False
    return not any(a.role is b.role is Role.FILTER and a.column == b.column for a, b in pairwise(steps))
