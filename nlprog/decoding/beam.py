"""Beam search, batched over questions."""

from collections.abc import Sequence
from heapq import nlargest
from math import inf

import numpy as np
import torch

from executors.errors import InputError
from nlprog.encoding.candidates import Candidate
from nlprog.encoding.inputs import Input
from nlprog.encoding.packing import pack_prefixes
from nlprog.encoding.tries import Prefix
from nlprog.policy.device import send
from nlprog.policy.layers import Grid
from nlprog.policy.network import Policy, Reading

_MARGIN = 4.0
"""Candidates this far behind the leader, in log-probability, are dropped."""


class Diverged(InputError):
    """The model's scores, its loss or its gradient are not finite."""


@torch.no_grad()
def beam_search(policy: Policy, reading: Reading, inputs: Sequence[Input], width: int = 0) -> list[list[Candidate]]:
    """Each question's likeliest programs, best first."""
    width = width or policy.config.beam
    finished: list[list[tuple[float, Prefix, int]]] = [[] for _ in inputs]
    alive = [(owner, 0.0, Prefix(item)) for owner, item in enumerate(inputs)]
    while alive:
        owners, prefixes = np.array([owner for owner, _, _ in alive]), [prefix for _, _, prefix in alive]
        sofar = send([score for _, score, _ in alive], policy.device)
        scores = policy(reading, pack_prefixes(owners, prefixes)) + sofar[:, None]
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
