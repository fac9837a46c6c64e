"""A value iteration network (Tamar et al. 2016) that plans over a question's state graph. It never sees the answer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from executors.operators import Role
from executors.rows import Rows
from nlprog.policy.device import send
from nlprog.policy.features import MoveFeatures, Options
from nlprog.policy.layers import Grid
from nlprog.policy.prefix import Prefix
from nlprog.search.ranking import move_cost

MAX_STATES = 12
_END, _UNPLANNED = -2, -1

Scorer: TypeAlias = Callable[[Tensor, NDArray[np.int64], Sequence[Options], Grid], tuple[Tensor, NDArray[np.int64]]]
"""The policy's own way of scoring options against a vector."""


class Map(NamedTuple):
    """The part of a state graph that is planned over: the row sets that the most plausible moves reach."""

    states: dict[Rows, int]
    options: list[Options]
    successors: NDArray[np.int8]
    """[states + 1, moves]: the state that each move leads to. The last row is for states that are not on the map."""


class Plan(NamedTuple):
    maps: list[Map]
    first_state: NDArray[np.int64]
    values: Tensor
    """Of every state in the batch, then of a finished program, then of a state that is not on its map."""


class ValueIteration(nn.Module):
    def __init__(self, width: int, backups: int) -> None:
        super().__init__()
        self.backups = backups
        self.goal = nn.Sequential(nn.Linear(width, width), nn.LayerNorm(width))
        self.unplanned = nn.Parameter(torch.zeros(1))
        self.trust = nn.Parameter(torch.tensor(0.3))
        self._maps = WeakKeyDictionary[MoveFeatures, Map]()

    def forward(self, summary: Tensor, questions: Sequence[MoveFeatures], score: Scorer) -> Plan:
        """Back up V(state) = max over moves of reward + V(next state). A move's reward depends on the question."""
        maps = [self._maps.get(own) or self._maps.setdefault(own, draw_map(own)) for own in questions]
        sizes, device = np.array([len(own.options) for own in maps]), summary.device
        owners, first = np.repeat(np.arange(len(maps)), sizes), sizes.cumsum() - sizes
        goals = self.goal(summary)[send(owners, device)] * summary.shape[1] ** -0.5
        options = [options for own in maps for options in own.options]
        rewards, origins = score(goals, owners, options, Grid(owners, len(maps), device))
        successors = [own.successors[i, options.moves] for own in maps for i, options in enumerate(own.options)]
        targets = _places(np.concatenate(successors), first[owners[origins]], len(owners), device)
        grid, ends = Grid(origins, len(owners), device), nn.functional.pad(self.unplanned, (1, 0))
        values = torch.cat([self.unplanned.expand(len(owners)), ends])
        for _ in range(self.backups):
            values = torch.cat([grid.spread(rewards + values.gather(0, targets), -torch.inf).amax(1), ends])
        return Plan(maps, first, values)

    def look_ahead(self, plan: Plan, owners: NDArray[np.int64], prefixes: Sequence[Prefix]) -> Tensor:
        """For every option of the prefixes, in one flat list: the value of the state that it leads to."""
        maps = (plan.maps[owner] for owner in owners)
        successors = [
            own.successors[own.states.get(prefix.state.rows, -1), prefix.options.moves]
            for own, prefix in zip(maps, prefixes, strict=True)
        ]
        first = np.repeat(plan.first_state[owners], list(map(len, successors)))
        places = _places(np.concatenate(successors), first, len(plan.values) - 2, plan.values.device)
        return self.trust * plan.values.gather(0, places)


def draw_map(features: MoveFeatures) -> Map:
    graph = features.graph
    steps = [i for i, move in enumerate(graph.moves) if move.role is not Role.OUTPUT and graph.is_cued(move)]
    costs = {index: move_cost(graph, index) for index in steps}
    successors = np.full((MAX_STATES + 1, len(graph.moves)), _UNPLANNED, np.int8)
    successors[:, [move.role is Role.OUTPUT for move in graph.moves]] = _END
    states, options, edges = dict[Rows, int](), list[Options](), []
    frontier = {graph.root.rows: (0.0, graph.root)}
    while frontier and len(states) < MAX_STATES:
        cost, state = frontier.pop(min(frontier, key=lambda rows: frontier[rows][0]))
        states[state.rows] = len(states)
        options.append(features.options(state))
        for index, rows in graph.row_moves(state, steps):
            edges.append((states[state.rows], index, rows))
            if rows not in states and cost + costs[index] < frontier.get(rows, (np.inf,))[0]:
                frontier[rows] = cost + costs[index], graph.advance(state, graph.moves[index], rows)
    for origin, index, rows in edges:
        successors[origin, index] = states.get(rows, _UNPLANNED)
    return Map(states, options, successors)


def _places(successors: NDArray[np.int8], first: NDArray[np.int64], states: int, device: torch.device) -> Tensor:
    """Successors as positions in `Plan.values`."""
    return send(successors + np.where(successors < 0, states + 2, first), device)
