"""Beam search, batched over questions."""

from collections.abc import Sequence
from heapq import nlargest
from math import inf
from typing import NamedTuple

import numpy as np
import torch

from executors.errors import InputError
from executors.program import Program
from nlprog.policy.device import mixed_precision
from nlprog.policy.inputs import Input
from nlprog.policy.layers import Grid
from nlprog.policy.network import Policy, Reading
from nlprog.policy.prefix import Prefix
from nlprog.policy.reranker import Candidate

_BATCH = 64
_MARGIN = 4.0
"""Candidates this far behind the leader, in log-probability, are dropped."""


class Diverged(InputError):
    """The model's scores, its loss or its gradient are not finite."""


class Prediction(NamedTuple):
    program: Program
    probability: float
    """The answer's share of the beam. It is not calibrated."""


@torch.no_grad()
def beam_search(policy: Policy, reading: Reading, inputs: Sequence[Input]) -> list[list[Candidate]]:
    """Each question's likeliest programs, best first."""
    width = policy.config.beam
    finished: list[list[tuple[float, Prefix, int]]] = [[] for _ in inputs]
    alive = [(owner, 0.0, Prefix(item.features)) for owner, item in enumerate(inputs)]
    while alive:
        owners, prefixes = np.array([owner for owner, _, _ in alive]), [prefix for _, _, prefix in alive]
        sofar = torch.tensor([score for _, score, _ in alive], device=policy.device)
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
    return [[_candidate(*end) for end in nlargest(width, ends, key=lambda end: end[0])] for ends in finished]


@torch.no_grad()
def predict(policy: Policy, inputs: Sequence[Input]) -> list[Prediction]:
    """The best program for each question."""
    policy.eval()
    predictions = {}
    order = sorted(range(len(inputs)), key=lambda i: len(inputs[i].tokens))
    for start in range(0, len(order), _BATCH):
        positions = order[start : start + _BATCH]
        batch = [inputs[i] for i in positions]
        with mixed_precision(policy.device):
            reading = policy.read(batch)
            beams = beam_search(policy, reading, batch)
            chances = policy.rerank(reading, batch, beams).softmax(1).tolist()
        for i, beam, beam_chances in zip(positions, beams, chances, strict=True):
            predictions[i] = _choose(beam, beam_chances, pool=not inputs[i].graph.grammar.plain_select)
    return [predictions[i] for i in range(len(inputs))]


def _candidate(log_prob: float, prefix: Prefix, slot: int) -> Candidate:
    graph, route, rows = prefix.features.graph, prefix.route_through(slot), prefix.state.rows
    return Candidate(
        log_prob, route, prefix.steps_through(slot), graph.program(route), rows, graph.moves[route[-1]].run(rows)
    )


def _choose(beam: list[Candidate], chances: list[float], *, pool: bool) -> Prediction:
    """The likeliest program for the likeliest answer. Without `pool` each program stands alone, which suits plain
    SELECTs: there, wrong programs pile up on 0, 1 and nothing."""
    pools: dict[object, Prediction] = {}
    for candidate, chance in sorted(zip(beam, chances, strict=False), key=lambda pair: -pair[1]):
        key = frozenset(candidate.denotation) if pool else candidate.route
        leader, probability = pools.get(key, (candidate.program, 0.0))
        pools[key] = Prediction(leader, probability + chance)
    return max(pools.values(), key=lambda prediction: prediction.probability)
