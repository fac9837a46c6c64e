"""Programs as text, and back to routes. A route means something only to one graph; its text outlives that."""

from collections.abc import Sequence
from typing import NamedTuple

from executors.errors import ProgramError
from executors.language.operator import Role
from executors.language.program import Program
from nlprog.linking.question import Span
from nlprog.search.graph import Graph, Route, State
from nlprog.search.linker import AnyGraph
from nlprog.search.move import can_output
from nlprog.search.relational.graph import SketchGraph
from nlprog.search.relational.recall import find_sketch


class Remembered(NamedTuple):
    """A program in a question's memory."""

    program: str
    """Its steps or, for a question about a database, its sketch's choices."""
    spans: tuple[tuple[Span, ...], ...]
    """For each step, where its literals stand in the question. A value may stand there twice."""
    reward: float = 1.0
    route: Route = ()

    @classmethod
    def of(cls, graph: AnyGraph, route: Route, reward: float = 1.0) -> "Remembered":
        spans = tuple(graph.moves[index].spans for index in route)
        return cls(" | ".join(map(graph.text_of, route)), spans, reward, route)


def find_route(graph: AnyGraph, stored: Remembered) -> Route | None:
    """A stored program's route in this graph, or None if the graph cannot write it."""
    if isinstance(graph, SketchGraph):
        return find_sketch(graph, stored.program, stored.spans)
    if not stored.program:  # The first checkpoints held only routes.
        choices = [[index] if index in range(len(graph.moves)) else [] for index in stored.route]
        return _walk(graph, graph.root, choices)
    try:
        steps = Program.parse(stored.program).steps
    except ProgramError:
        return None
    choices = []
    for step, spans in zip(steps, stored.spans, strict=False):
        alike = [i for i, move in enumerate(graph.moves) if move.operator is step.operator and move.step == step]
        choices.append(sorted(alike, key=lambda i: graph.moves[i].spans != spans))
    return _walk(graph, graph.root, choices)


def _walk(graph: Graph, state: State, choices: Sequence[list[int]]) -> Route | None:
    """The first legal route that takes one of the choices at each step."""
    if not choices:
        return None
    is_last = len(choices) == 1
    for index in choices[0]:
        move = graph.moves[index]
        if is_last != (move.role is Role.OUTPUT):
            continue
        if is_last:
            if graph.may_use(state, move.column) and can_output(move, state.rows.bit_count(), graph.grammar):
                return (index,)
            continue
        for _, rows in graph.row_moves(state, [index]):
            if rest := _walk(graph, graph.advance(state, move, rows), choices[1:]):
                return (index, *rest)
    return None
