"""Beam search, batched over questions."""

from collections.abc import Sequence
from heapq import nlargest
from math import inf
from operator import itemgetter

import numpy as np
import torch

from executors.errors import InputError
from nlprog.encoding.candidates import Candidate, Refusal
from nlprog.encoding.inputs import Input
from nlprog.encoding.packing import pack_prefixes
from nlprog.encoding.tries import Prefix
from nlprog.policy.device import send
from nlprog.policy.layers import Grid
from nlprog.policy.network import Policy, Reading
from nlprog.search.relational.actions import Slot
from nlprog.search.relational.graph import SketchGraph

_MARGIN = 4.0
"""Candidates this far behind the leader, in log-probability, are dropped."""


class Diverged(InputError):
    """The model's scores, its loss or its gradient are not finite."""


@torch.no_grad()
def beam_search(policy: Policy, reading: Reading, inputs: Sequence[Input], width: int = 0) -> list[list[Candidate]]:
    """Each question's likeliest programs, best first. Reasons to decline take no place among them."""
    width = width or policy.config.beam
    finished: list[list[tuple[float, Prefix, int]]] = [[] for _ in inputs]
    alive = [(owner, 0.0, Prefix(item)) for owner, item in enumerate(inputs)]
    refusals: list[Refusal | None] = []
    while alive:
        owners, prefixes = np.array([owner for owner, _, _ in alive]), [prefix for _, _, prefix in alive]
        sofar = send([score for _, score, _ in alive], policy.device)
        scores = policy(reading, pack_prefixes(owners, prefixes)) + sofar[:, None]
        refusals = refusals or [_take_refusal(row, root) for row, root in zip(scores, prefixes, strict=True)]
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
        [
            Candidate.ending(prefix, slot, score, refusal)
            for score, prefix, slot in nlargest(width, ends, key=itemgetter(0))
        ]
        for ends, refusal in zip(finished, refusals, strict=True)
    ]


def _take_refusal(scores: torch.Tensor, root: Prefix) -> Refusal | None:
    """The reasons to decline are a root's last options. Their scores are overwritten, so that the beam skips them."""
    graph, moves = root.input.graph, root.options.moves
    if not (isinstance(graph, SketchGraph) and (count := len(graph.in_slot[Slot.DECLINE]))):
        return None
    reasons = scores[len(moves) - count : len(moves)]
    refusal = Refusal(float(reasons.exp().sum()), int(moves[int(reasons.argmax()) - count]))
    reasons.fill_(-inf)
    return refusal
