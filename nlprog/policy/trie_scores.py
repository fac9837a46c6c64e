"""Scoring a batch of tries in one pass."""

import numpy as np
import torch
from torch import Tensor

from nlprog.encoding.batch import Integers, TrieBatch
from nlprog.policy.device import send
from nlprog.policy.layers import Grid
from nlprog.policy.network import Policy, Reading


class TrieScores:
    """The policy's probabilities on one trie per question."""

    def __init__(self, policy: Policy, reading: Reading, tries: TrieBatch) -> None:
        self.reading, questions = reading, len(reading.summary)
        self.node_grid = Grid(tries.nodes.options.questions, questions, policy.device)
        self.moves: Tensor = policy(reading, tries.nodes)
        """[nodes, slots]: the log-probability of each option."""
        self._to_nodes, self._to_programs = self._places(tries.node_paths), self._places(tries.program_paths)
        flat = torch.nn.functional.pad(self.moves.flatten(), (0, 1))
        self.reach = flat.gather(0, self._to_nodes.flatten()).view(self._to_nodes.shape).sum(1)
        """[nodes]: the log-probability of getting there."""
        programs = flat.gather(0, self._to_programs.flatten()).view(self._to_programs.shape).sum(1)
        self.log_probs = Grid(tries.program_questions, questions, policy.device).spread(programs, -torch.inf)
        """[questions, programs]: of each trie's programs, padded with -inf."""
        self.entropy = self.node_grid.spread(self.reach.detach().exp() * entropy_of(self.moves)).sum(1)
        """[questions]: the entropy of each node's choice, weighted by the chance of getting there."""

    def exits(self, *, outside: bool) -> Tensor:
        """[nodes, slots]: the log-probability of leaving the nodes by each edge. `outside` bars the trie's programs."""
        exits = torch.nn.functional.pad((self.reach[:, None] + self.moves).detach().flatten(), (0, 1))
        exits[self._to_nodes] = -torch.inf
        if outside:
            exits[self._to_programs] = -torch.inf
        return exits[:-1].view_as(self.moves)

    def _places(self, paths: Integers) -> Tensor:
        """Each edge's place in the flattened `moves`. Padding points one past the end."""
        node, slot = paths.transpose(2, 0, 1)
        return send(np.where(slot < 0, self.moves.numel(), node * self.moves.shape[1] + slot), self.moves.device)


def entropy_of(log_probs: Tensor) -> Tensor:
    # The clamp keeps padding from making 0 * -inf.
    return -(log_probs.exp() * log_probs.clamp(min=-1e4)).sum(1)
