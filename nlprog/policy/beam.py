"""Beam search, batched over questions."""

from collections.abc import Callable, Sequence
from heapq import nlargest
from math import inf
from typing import NamedTuple, TypeAlias

import numpy as np
import torch

from executors.errors import InputError
from executors.program import Program
from nlprog.policy.device import mixed_precision, send
from nlprog.policy.inputs import Input
from nlprog.policy.layers import Grid
from nlprog.policy.network import Policy, Reading
from nlprog.policy.prefix import Prefix
from nlprog.policy.reranker import Candidate
from nlprog.search.graph import Graph

_BATCH = 64
_MARGIN = 4.0
"""Candidates this far behind the leader, in log-probability, are dropped."""

Critic: TypeAlias = Callable[[Sequence[tuple[Graph, Program]]], list[float]]
Weighed: TypeAlias = tuple[Candidate, float]


class Diverged(InputError):
    """The model's scores, its loss or its gradient are not finite."""


class Prediction(NamedTuple):
    program: Program
    probability: float
    """The answer's share of the beam. It is not calibrated."""


@torch.no_grad()
def beam_search(policy: Policy, reading: Reading, inputs: Sequence[Input], width: int = 0) -> list[list[Candidate]]:
    """Each question's likeliest programs, best first."""
    width = width or policy.config.beam
    finished: list[list[tuple[float, Prefix, int]]] = [[] for _ in inputs]
    alive = [(owner, 0.0, Prefix(item.features)) for owner, item in enumerate(inputs)]
    while alive:
        owners, prefixes = np.array([owner for owner, _, _ in alive]), [prefix for _, _, prefix in alive]
        sofar = send([score for _, score, _ in alive], policy.device)
        scores = policy(reading, owners, prefixes) + sofar[:, None]
        by_question = Grid(owners, len(inputs), policy.device).spread(scores, -inf).flatten(1)
        best, places = by_question.topk(min(width, by_question.shape[1]))
        first_prefix = np.searchsorted(owners, np.arange(len(inputs))).tolist()
        alive = []
        for owner, (row, row_places) in enumerate(zip(best.tolist(), places.tolist(), strict=True)):
            floor = max([row[0], *(score for score, _, _ in finished[owner])]) - _MARGIN
            for score, place in zip(row, row_places, strict=True):
                if not score > floor:
                    break
                prefix, slot = prefixes[first_prefix[owner] + place // scores.shape[1]], place % scores.shape[1]
                if prefix.is_output(slot):
                    finished[owner].append((score, prefix, slot))
                else:
                    alive.append((owner, score, prefix.extend(slot)))
    if not all(finished):
        raise Diverged("the model's scores are NaN")
    return [
        [Candidate.ending(prefix, slot, score) for score, prefix, slot in nlargest(width, ends, key=lambda end: end[0])]
        for ends in finished
    ]


@torch.no_grad()
def weigh(policy: Policy, inputs: Sequence[Input], critic: Critic | None = None) -> list[list[Weighed]]:
    """Each question's beam, with each candidate's share of it. A critic adds to the log-probabilities."""
    if policy.training:
        policy.eval()
    weighed = {}
    order = sorted(range(len(inputs)), key=lambda i: len(inputs[i].tokens))
    for start in range(0, len(order), _BATCH):
        positions = order[start : start + _BATCH]
        batch = [inputs[i] for i in positions]
        with mixed_precision(policy.device):
            reading = policy.read(batch)
            beams = beam_search(policy, reading, batch)
            scores = policy.rerank(reading, batch, beams)
        if critic:
            contested = np.array([len(beam) > 1 for beam in beams])
            pairs = [(item.graph, c.program) for item, beam in zip(batch, beams, strict=True) if beam[1:] for c in beam]
            judged = scores.isfinite() & send(contested, policy.device)[:, None]
            scores[judged] += scores.new_tensor(critic(pairs))
        for i, beam, chances in zip(positions, beams, scores.softmax(1).tolist(), strict=True):
            weighed[i] = list(zip(beam, chances, strict=False))
    return [weighed[i] for i in range(len(inputs))]


def predict(policy: Policy, inputs: Sequence[Input], critic: Critic | None = None) -> list[Prediction]:
    """The best program for each question."""
    return [choose(beam) for beam in weigh(policy, inputs, critic)]


def choose(beam: Sequence[Weighed]) -> Prediction:
    """The likeliest program for the likeliest answer."""
    pools: dict[object, Prediction] = {}
    for candidate, chance in sorted(beam, key=lambda pair: -pair[1]):
        key = _pool(candidate)
        leader, probability = pools.get(key, (candidate.program, 0.0))
        pools[key] = Prediction(leader, probability + chance)
    return max(pools.values(), key=lambda prediction: prediction.probability)


def _pool(candidate: Candidate) -> object:
    """Plain SELECTs give ordered lists. Those that find nothing each stand alone, because wrong ones pile up there."""
    if not candidate.prefix.features.graph.grammar.plain_select:
        return frozenset(candidate.denotation)
    return candidate.denotation if any(candidate.denotation) else str(candidate.program)
