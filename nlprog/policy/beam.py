"""Beam search, batched over questions."""

from collections.abc import Sequence
from math import exp, inf
from typing import NamedTuple

import numpy as np
import torch

from executors.errors import InputError
from executors.interpreter import interpret
from executors.program import Program
from nlprog.policy.device import mixed_precision
from nlprog.policy.inputs import Input
from nlprog.policy.network import Grid, Policy
from nlprog.policy.prefix import Prefix
from nlprog.search.graph import Graph, Route

_BATCH = 64
_MARGIN = 4.0
"""Candidates this far behind the leader, in log-probability, are dropped."""


class Prediction(NamedTuple):
    program: Program
    probability: float


@torch.no_grad()
def beam_search(policy: Policy, inputs: Sequence[Input], width: int) -> list[list[tuple[float, Route]]]:
    """Each question's likeliest programs with their log-probabilities, best first."""
    reading = policy.read(inputs)
    finished: list[list[tuple[float, Route]]] = [[] for _ in inputs]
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
            floor = max([row[0], *(score for score, _ in finished[owner])]) - _MARGIN
            for score, place in zip(row, row_places, strict=True):
                if not score > floor:
                    break
                prefix, slot = prefixes[first_prefix[owner] + place // scores.shape[1]], place % scores.shape[1]
                if prefix.is_output(slot):
                    finished[owner].append((score, prefix.route_through(slot)))
                else:
                    alive.append((owner, score, prefix.extend(slot)))
    return [sorted(found, reverse=True)[:width] for found in finished]


def predict(policy: Policy, inputs: Sequence[Input]) -> list[Prediction]:
    """The best program for each question."""
    policy.eval()
    predictions = {}
    order = sorted(range(len(inputs)), key=lambda i: len(inputs[i].tokens))
    for start in range(0, len(order), _BATCH):
        batch = order[start : start + _BATCH]
        with mixed_precision(policy.device):
            beams = beam_search(policy, [inputs[i] for i in batch], policy.config.beam)
        for i, beam in zip(batch, beams, strict=True):
            predictions[i] = _choose(inputs[i].graph, beam)
    return [predictions[i] for i in range(len(inputs))]


def _choose(graph: Graph, beam: list[tuple[float, Route]]) -> Prediction:
    """The likeliest program for the likeliest answer. In plain SELECTs wrong programs pool on 0, 1 and nothing, so
    there each program stands alone."""
    if not beam:
        raise InputError("the model gives no finite score; its weights are damaged")
    pools: dict[object, Prediction] = {}
    for score, route in beam:
        program = graph.program(route)
        key = route if graph.grammar.plain_select else frozenset(interpret(program, graph.table))
        leader, probability = pools.get(key, (program, 0.0))
        pools[key] = Prediction(leader, probability + exp(score))
    return max(pools.values(), key=lambda prediction: prediction.probability)
