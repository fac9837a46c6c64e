"""Scoring a batch of tries in one pass, and drawing programs from the policy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nlprog.policy.device import send
from nlprog.policy.layers import Grid
from nlprog.policy.network import Policy, Reading
from nlprog.policy.prefix import Prefix, Trie
from nlprog.search.graph import Route


class Samples(NamedTuple):
    routes: list[list[Route]]
    """Per question; empty where there is nothing to draw from."""
    log_probs: Tensor
    """[questions, samples]: under the whole policy; 0 where nothing was drawn."""
    entropy: Tensor
    """[questions]: an estimate of the policy's entropy beyond the trie."""


class TrieScores:
    """The policy's probabilities on one trie per question."""

    def __init__(self, policy: Policy, reading: Reading, tries: Sequence[Trie]) -> None:
        self._policy, self.reading = policy, reading
        self._nodes = [node for trie in tries for node in trie.nodes]
        questions = np.arange(len(tries))
        node_counts = np.array([len(trie.nodes) for trie in tries])
        program_counts = np.array([len(trie.programs) for trie in tries])
        self._first_node = node_counts.cumsum() - node_counts
        owners = np.repeat(questions, node_counts)
        self._grid = Grid(owners, len(tries), policy.device)
        self._moves: Tensor = policy(reading, owners, self._nodes)

        def cells(edges: list[np.ndarray], counts: np.ndarray) -> Tensor:
            """Each edge's place in the flattened `_moves`; padding points one past the end."""
            node, slot = np.concatenate(edges).astype(np.int64).transpose(2, 0, 1)
            place = (node + np.repeat(self._first_node, counts)[:, None]) * self._moves.shape[1] + slot
            return send(np.where(slot < 0, self._moves.numel(), place), policy.device)

        self._to_nodes = cells([trie.edges[: len(trie.nodes)] for trie in tries], node_counts)
        self._to_programs = cells([trie.edges[len(trie.nodes) :] for trie in tries], program_counts)
        flat = torch.nn.functional.pad(self._moves.flatten(), (0, 1))
        self._reach, programs = (
            flat.gather(0, edges.flatten()).view(edges.shape).sum(1) for edges in (self._to_nodes, self._to_programs)
        )
        self.log_probs = Grid(np.repeat(questions, program_counts), len(tries), policy.device).spread(
            programs, -torch.inf
        )
        """[questions, programs]: of each trie's programs, padded with -inf."""
        self.entropy = self._grid.spread(self._reach.detach().exp() * _entropy(self._moves)).sum(1)
        """[questions]: the entropy of each node's choice, weighted by the chance of getting there."""

    def sample(self, count: int, *, outside: bool) -> Samples:
        """Draw from the policy or, if `outside`, from the policy restricted to programs that are not in the trie.

        Every program leaves the trie's nodes by exactly one edge. That edge is drawn in proportion to the probability
        of taking it, and the rest of the program is drawn freely. So no sample is ever rejected.
        """
        device, questions = self._policy.device, len(self._first_node)
        exits = torch.nn.functional.pad((self._reach[:, None] + self._moves).detach().flatten(), (0, 1))
        exits[self._to_nodes] = -torch.inf
        if outside:
            exits[self._to_programs] = -torch.inf
        exits = exits[:-1].view_as(self._moves)
        by_node = self._grid.spread(exits.logsumexp(1), -torch.inf)
        (drawing,) = by_node.isfinite().any(1).cpu().numpy().nonzero()

        routes: list[list[Route]] = [[() for _ in range(count * (i in drawing))] for i in range(questions)]
        log_probs, entropy = self._reach.new_zeros(questions * count), self._reach.new_zeros(questions)
        ids = (drawing[:, None] * count + np.arange(count)).ravel()
        owners = send(ids // count, device)
        nodes = _draw(by_node[owners]) + send(self._first_node, device)[owners]
        slots = _draw(exits[nodes])
        steps = self._reach.gather(0, nodes) + self._moves.flatten().gather(0, nodes * self._moves.shape[1] + slots)
        prefixes: list[Prefix] = [self._nodes[node] for node in nodes.tolist()]
        while True:
            log_probs = log_probs.index_add(0, send(ids, device), steps)
            unfinished = []
            for sample, prefix, slot in zip(ids.tolist(), prefixes, slots.tolist(), strict=True):
                if prefix.is_output(slot):
                    routes[sample // count][sample % count] = prefix.route_through(slot)
                else:
                    unfinished.append((sample, prefix.extend(slot)))
            if not unfinished:
                break
            ids, prefixes = np.array([sample for sample, _ in unfinished]), [prefix for _, prefix in unfinished]
            moves = self._policy(self.reading, ids // count, prefixes)
            slots = _draw(moves.detach())
            steps = moves.gather(1, slots[:, None])[:, 0]
            entropy = entropy.index_add(0, send(ids // count, device), _entropy(moves) / count)
        return Samples(routes, log_probs.view(questions, count), entropy * by_node.logsumexp(1).exp())


def _draw(logits: Tensor) -> Tensor:
    """One index per row, by inverting the cumulative distribution."""
    # A GPU's parallel sum can creep up across impossible entries, which would let one of them be drawn.
    cumulative = logits.softmax(1).cumsum(1).masked_fill(logits == -torch.inf, 0.0).cummax(1).values
    return (cumulative < (1 - torch.rand_like(cumulative[:, -1:])) * cumulative[:, -1:]).sum(1)


def _entropy(log_probs: Tensor) -> Tensor:
    # The clamp keeps padding from making 0 * -inf.
    return -(log_probs.exp() * log_probs.clamp(min=-1e4)).sum(1)
