"""The part of a state graph that value iteration plans over."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from executors.language.operator import Role
from executors.tables.rows import Rows
from nlprog.encoding.batch import FINISHED, UNPLANNED
from nlprog.encoding.move_features import MoveFeatures, Options
from nlprog.search.ranking import move_cost

MAX_STATES = 12


class StateMap(NamedTuple):
    """The row sets that the most plausible moves reach."""

    states: dict[Rows, int]
    options: list[Options]
    successors: NDArray[np.int8]
    """[states + 1, moves]: the state that each move leads to. The last row is for states that are not on the map."""

    def successors_of(self, rows: Rows, options: Options) -> NDArray[np.int8]:
        successors: NDArray[np.int8] = self.successors[self.states.get(rows, -1), options.moves]
        return successors


def draw_map(features: MoveFeatures) -> StateMap:
    graph = features.graph
    steps = [i for i, move in enumerate(graph.moves) if move.role is not Role.OUTPUT and graph.is_cued(move)]
    costs = {index: move_cost(graph, index) for index in steps}
    successors = np.full((MAX_STATES + 1, len(graph.moves)), UNPLANNED, np.int8)
    successors[:, [move.role is Role.OUTPUT for move in graph.moves]] = FINISHED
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
        successors[origin, index] = states.get(rows, UNPLANNED)
    return StateMap(states, options, successors)
