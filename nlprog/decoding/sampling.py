"""Drawing programs from the policy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nlprog.encoding.inputs import Input
from nlprog.encoding.packing import pack_prefixes, pack_questions, pack_tries
from nlprog.encoding.tries import Prefix, Trie
from nlprog.policy.device import send
from nlprog.policy.network import Policy
from nlprog.policy.trie_scores import TrieScores, entropy_of
from nlprog.search.graph import Route


class Samples(NamedTuple):
    routes: list[list[Route]]
    """Per question; empty where there is nothing to draw from."""
    log_probs: Tensor
    """[questions, samples]: under the whole policy; 0 where nothing was drawn."""
    entropy: Tensor
    """[questions]: an estimate of the policy's entropy beyond the trie."""


class Sampler:
    """The policy's scores on one trie per question, and samples that continue from there."""

    def __init__(self, policy: Policy, inputs: Sequence[Input], tries: Sequence[Trie]) -> None:
        self._policy, self._nodes = policy, [node for trie in tries for node in trie.nodes]
        batch = pack_tries(tries)
        self._first_node = np.searchsorted(batch.nodes.options.questions, np.arange(len(tries)))
        self.scores = TrieScores(policy, policy.read(pack_questions(inputs)), batch)

    def sample(self, count: int, *, outside: bool) -> Samples:
        """Draw from the policy or, if `outside`, from the policy restricted to programs that are not in the trie.

        Every program leaves the trie's nodes by exactly one edge. That edge is drawn in proportion to the probability
        of taking it, and the rest of the program is drawn freely. So no sample is ever rejected.
        """
        scores, device, questions = self.scores, self._policy.device, len(self._first_node)
        exits = scores.exits(outside=outside)
        by_node = scores.node_grid.spread(exits.logsumexp(1), -torch.inf)
        (drawing,) = by_node.isfinite().any(1).cpu().numpy().nonzero()

        routes: list[list[Route]] = [[()] * count if i in drawing else [] for i in range(questions)]
        log_probs, entropy = scores.reach.new_zeros(questions * count), scores.reach.new_zeros(questions)
        ids = (drawing[:, None] * count + np.arange(count)).ravel()
        owners = send(ids // count, device)
        nodes = _draw(by_node[owners]) + send(self._first_node, device)[owners]
        slots = _draw(exits[nodes])
        steps = scores.reach.gather(0, nodes) + scores.moves.flatten().gather(0, nodes * scores.moves.shape[1] + slots)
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
            moves = self._policy(scores.reading, pack_prefixes(ids // count, prefixes))
            slots = _draw(moves.detach())
            steps = moves.gather(1, slots[:, None])[:, 0]
            entropy = entropy.index_add(0, send(ids // count, device), entropy_of(moves) / count)
        return Samples(routes, log_probs.view(questions, count), entropy * by_node.logsumexp(1).exp())


def _draw(logits: Tensor) -> Tensor:
    """One index per row, by inverting the cumulative distribution."""
    # A GPU's parallel sum can creep up across impossible entries, which would let one of them be drawn.
    cumulative = logits.softmax(1).cumsum(1).masked_fill(logits == -torch.inf, 0.0).cummax(1).values
    return (cumulative < (1 - torch.rand_like(cumulative[:, -1:])) * cumulative[:, -1:]).sum(1)
