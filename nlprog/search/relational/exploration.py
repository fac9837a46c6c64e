"""Systematic exploration of sketches: openings are tried cheapest first, and the rest is solved from the answer."""

from collections.abc import Iterator
from functools import cache
from heapq import heappop, heappush
from math import inf
from typing import Any

from executors.language import clauses
from executors.language.clauses import Place
from executors.language.interpreter import advance_place, first_place, interpret
from executors.language.program import Step
from executors.matching.answers import Answer, as_rows
from executors.matching.relations import RelationAnswer
from executors.rewards import Outcome
from nlprog.search.graph import Route
from nlprog.search.relational.actions import Slot
from nlprog.search.relational.building import Builder
from nlprog.search.relational.conditions import Opening, openings
from nlprog.search.relational.costs import KEY, Costs
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.relational.sketch import Choice, Choices
from nlprog.search.relational.solving import Solver

_CELLS_PER_STATE = 200
"""The budget counts states of a table's search. Reading this many cells takes about as long as visiting one."""
_DEPTHS = (2.0, 4.0, 8.0)
"""How far above the least conceivable cost each pass looks. A further pass is made only if little was found."""
_MARGIN = 1.6
"""Sketches that cost this much more than the cheapest right one are not remembered."""
_BY_A_TIE = 0.7
"""The cost of being right only if ties had been broken another way."""


def explore_sketches(graph: SketchGraph, answer: Answer, budget: int, capacity: int) -> list[Route]:
    """The most plausible sketches that give `answer`, best first. If its order is not known, it may be a sort's."""
    if isinstance(answer, RelationAnswer) and answer.ordered is not None:
        readings = [answer]
    else:
        rows = answer.rows if isinstance(answer, RelationAnswer) else as_rows(answer.written)
        readings = [RelationAnswer(rows, ordered) for ordered in (False, True)]
    found = sorted(
        pair for each in readings for pair in _Search(graph, each, budget * _CELLS_PER_STATE, capacity).run()
    )
    return list(dict.fromkeys(route for cost, route in found if cost <= found[0][0] + _MARGIN))[:capacity]


class _Search:
    def __init__(self, graph: SketchGraph, answer: RelationAnswer, budget: int, capacity: int) -> None:
        self._graph, self._answer, self._budget, self._capacity = graph, answer, budget, capacity
        self._costs = Costs(graph)
        self._solver = Solver(graph, self._costs, answer, budget)
        self._starts = [
            start
            for start in graph.in_slot[Slot.START]
            if start.join and self._solver.least_cost(start.join.reach) < inf
        ]
        self._solved: dict[Any, list[Choices]] = {}
        self._places: dict[tuple[Step, Place], Place] = {}
        self._proposed: list[tuple[float, Route]] = []
        self._seen: set[Route] = set()
        self._right: list[tuple[float, Route]] = []

    def run(self) -> list[tuple[float, Route]]:
        beginnings = self._beginnings()
        for depth in _DEPTHS if beginnings else ():
            self._solved.clear()
            for cost, opening, start in beginnings:
                slack = min(self._ceiling, beginnings[0][0] + depth) - cost
                if slack < 0 or self._solver.work > self._budget:
                    break
                for ending in self._endings(opening, start, slack):
                    self._propose(opening, ending, start)
                self._verify(cost + _MARGIN)
            self._verify(inf)
            if self._ceiling <= beginnings[0][0] + depth + _MARGIN:
                break
        return self._right[: self._capacity]

    @property
    def _ceiling(self) -> float:
        """No dearer sketch would be remembered."""
        if not self._right:
            return inf
        is_full = len(self._right) >= self._capacity
        return min(self._right[0][0] + _MARGIN, self._right[self._capacity - 1][0] if is_full else inf)

    def _beginnings(self) -> list[tuple[float, Opening, Choice]]:
        """Each opening with each start, and the least that a sketch which begins so can cost."""
        costs, catalog = self._costs, self._graph.catalog
        starts = [
            (s, s.join, self._solver.least_cost(s.join.reach) + costs.of_start(s)) for s in self._starts if s.join
        ]

        @cache
        def reaching(tables: int) -> list[tuple[float, Choice]]:
            fitting = ((start, join, cost) for start, join, cost in starts if not tables & ~join.reach)
            return [(cost + KEY * len(catalog.keys_used(join, tables)), start) for start, join, cost in fitting]

        found = [
            (opening.cost + cost, opening, start)
            for opening in (openings(self._graph, costs) if starts else ())
            for cost, start in reaching(opening.sketch.tables)
            if not opening.sketch.scope or opening.sketch.scope.table_bit != start.table_bit
        ]
        return sorted(found, key=lambda beginning: beginning[0])

    def _endings(self, opening: Opening, start: Choice, slack: float) -> Iterator[Choices]:
        """On the rows that pass, and also on those of them that have a row in each table that the join reaches."""
        assert start.join
        builder, place = Builder(self._graph.catalog, opening.sketch, start.join), first_place(self._graph.table)
        for step in builder.row_steps():
            if (known := self._places.get((step, place))) is None:
                known = self._places[step, place] = advance_place(step, place)
                self._solver.work += place.frame.size * bool(step.expressions and step.operator is not clauses.start)
            place = known
            self._solver.work += 60
        matched = (advance_place(step, place).rows for step in builder.matching_steps(builder.join.reach))
        solve = self._solver.proposals_about_values if opening.sketch.is_about_values else self._solver.proposals
        for rows in dict.fromkeys([place.rows, *matched]):
            key = builder.join.root, builder.join.via, rows, opening.sketch.is_about_values
            if key not in self._solved:
                self._solved[key] = list(solve(builder, place.frame, rows, slack))
            yield from self._solved[key]

    def _propose(self, opening: Opening, ending: Choices, start: Choice) -> None:
        self._solver.work += 30
        if (cost := self._costs.total((*opening.choices, *ending, start))) > self._ceiling:
            return
        choices = sorted((*opening.choices, *ending), key=_place_in_route)
        if (route := (*(choice.id for choice in choices), start.id)) not in self._seen:
            self._seen.add(route)
            sketch = self._graph.root
            for choice in choices:
                sketch = sketch.then(choice)
            heappush(self._proposed, (cost + self._costs.of_ending(sketch, start), route))

    def _verify(self, most: float) -> None:
        graph = self._graph
        while (
            self._proposed and self._proposed[0][0] <= min(most, self._ceiling) and self._solver.work < 2 * self._budget
        ):
            cost, route = heappop(self._proposed)
            if not graph.allows(route):
                continue
            program = graph.program(route)
            outcome = Outcome(program, graph.table, interpret(program, graph.table), self._answer)
            self._solver.work += 300 + 4 * graph.table.table(str(program.steps[0].arguments[0])).size
            if outcome.is_right:
                self._right.append((cost + _BY_A_TIE * (not self._answer.matches_exactly(outcome.denotation)), route))
                self._right.sort()


def _place_in_route(choice: Choice) -> Slot:
    """Filters stay beside their `or`, and measures beside their uses."""
    return {Slot.OR: Slot.FILTER, Slot.USE: Slot.BY}.get(choice.action.slot, choice.action.slot)
