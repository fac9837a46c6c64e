"""A value iteration network (Tamar et al. 2016) that plans over a question's state graph. It never sees the answer."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from nlprog.encoding.batch import Integers, OptionBatch
from nlprog.policy.device import send
from nlprog.policy.layers import Grid

Scorer: TypeAlias = Callable[[Tensor, OptionBatch, Grid], Tensor]
"""The policy's way of scoring options against a vector."""


class Plan(NamedTuple):
    first_state: Integers
    """[questions]: where each one's states begin."""
    values: Tensor
    """Of every state in the batch, then of a finished program, then of a state that is not on its map."""


class ValueIteration(nn.Module):
    def __init__(self, width: int, backups: int) -> None:
        super().__init__()
        self.backups = backups
        self.goal = nn.Sequential(nn.Linear(width, width), nn.LayerNorm(width))
        self.unplanned = nn.Parameter(torch.zeros(1))
        self.trust = nn.Parameter(torch.tensor(0.3))

    def forward(self, summary: Tensor, maps: OptionBatch, score: Scorer) -> Plan:
        """Back up V(state) = max over moves of reward + V(next state). A move's reward depends on the question."""
        device, states = summary.device, len(maps.questions)
        goals = self.goal(summary)[send(maps.questions, device)] * summary.shape[1] ** -0.5
        rewards = score(goals, maps, Grid(maps.questions, len(summary), device))
        first_state = np.searchsorted(maps.questions, np.arange(len(summary)))
        targets = send(_targets(maps, first_state, states), device)
        grid, ends = Grid(maps.states, states, device), nn.functional.pad(self.unplanned, (1, 0))
        values = torch.cat([self.unplanned.expand(states), ends])
        for _ in range(self.backups):
            values = torch.cat([grid.spread(rewards + values.gather(0, targets), -torch.inf).amax(1), ends])
        return Plan(first_state, values)

    def look_ahead(self, plan: Plan, options: OptionBatch) -> Tensor:
        """[options]: the value of the state that each leads to."""
        targets = _targets(options, plan.first_state, len(plan.values) - 2)
        return self.trust * plan.values.gather(0, send(targets, plan.values.device))


def _targets(options: OptionBatch, first_state: Integers, states: int) -> Integers:
    """The options' successors as positions in `Plan.values`. Negative ones count from its end."""
    assert options.successors is not None
    return options.successors + np.where(
        options.successors < 0, states + 2, first_state[options.questions][options.states]
    )
