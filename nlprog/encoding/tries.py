"""Beginnings of programs, and the trie that a set of programs forms."""

from collections.abc import Iterable
from typing import Any, TypeAlias, cast

import numpy as np

from executors.language.program import MAX_STEPS
from nlprog.encoding.inputs import Input
from nlprog.encoding.move_features import Options
from nlprog.search.graph import Route

Taken: TypeAlias = tuple[list[int], ...]
"""For each step of a route, its move and the features that it had as an option."""


class Prefix:
    """Some row steps, the state that they reach, and the options from there."""

    __slots__ = ("input", "options", "parent", "route", "state", "taken")

    def __init__(
        self,
        item: Input,
        state: Any = None,
        route: Route = (),
        taken: Taken = (),
        parent: "Prefix | None" = None,
    ) -> None:
        self.parent = parent
        self.input = item
        self.state = cast(Any, state or item.graph.root)
        """A `State` of a table's graph, or a `Sketch`."""
        self.route = route
        self.taken = taken
        self.options: Options = item.features.options(self.state)

    def route_through(self, slot: int) -> Route:
        return (*self.route, int(self.options.moves[slot]))

    def taken_through(self, slot: int) -> Taken:
        return (*self.taken, [int(self.options.moves[slot]), *self.options.features[slot].tolist()])

    def is_output(self, slot: int) -> bool:
        return self.input.graph.is_last(self.options.moves[slot])

    def extend(self, slot: int) -> "Prefix":
        route = self.route_through(slot)
        return Prefix(self.input, self.input.graph.after(self.state, route[-1]), route, self.taken_through(slot), self)

    def lineage(self) -> list["Prefix"]:
        """The root, and each prefix from there to this one."""
        return [*(self.parent.lineage() if self.parent else ()), self]

    def slot_of(self, move: int) -> int:
        slot: int = self.options.moves.tolist().index(move)
        return slot


class Trie:
    """Programs with their shared prefixes, so that each prefix is scored once. An edge is a (node, slot) pair."""

    __slots__ = ("nodes", "paths", "programs")

    def __init__(self, root: Prefix, programs: Iterable[Route] = (), known: Iterable[Prefix] = ()) -> None:
        """`known` are prefixes of this question that need not be built again."""
        built = {prefix.route: prefix for prefix in known}
        self.programs = list(programs)
        self.nodes = [root]
        positions: dict[Route, int] = {(): 0}
        node_edges: list[list[tuple[int, int]]] = [[]]
        program_edges = []
        for program in self.programs:
            for depth in range(1, len(program) + 1):
                if program[:depth] not in positions:
                    parent = positions[program[: depth - 1]]
                    slot = self.nodes[parent].slot_of(program[depth - 1])
                    edges = [*node_edges[parent], (parent, slot)]
                    if depth == len(program):
                        program_edges.append(edges)
                    else:
                        positions[program[:depth]] = len(self.nodes)
                        self.nodes.append(built.get(program[:depth]) or self.nodes[parent].extend(slot))
                        node_edges.append(edges)
        depth = max([MAX_STEPS, *map(len, self.programs)])
        padded = [edges + [(0, -1)] * (depth - len(edges)) for edges in node_edges + program_edges]
        self.paths = np.array(padded, np.int16)
        """[nodes + programs, steps, 2]: the way to each node, then to each program's end. Slot -1 pads."""

    def with_programs(self, programs: Iterable[Route]) -> "Trie":
        """Another trie of the same question."""
        return Trie(self.nodes[0], programs, self.nodes)
