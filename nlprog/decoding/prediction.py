"""From a question's beam to its best program."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import torch

from executors.language.program import Program
from executors.matching.answers import as_rows
from nlprog.decoding.beam import beam_search
from nlprog.decoding.parser import Parser
from nlprog.encoding.candidates import Candidate, pack_candidates
from nlprog.encoding.inputs import Input
from nlprog.encoding.packing import owners_of, pack_questions
from nlprog.policy.device import mixed_precision, send
from nlprog.policy.layers import Grid
from nlprog.policy.network import Reading
from nlprog.search.graph import Graph

_BATCH = 64
_FAULT = 4.0
"""What a faulty sketch loses in log-probability."""
Critic: TypeAlias = Callable[[Sequence[tuple[Graph, Program]]], list[float]]
Weighed: TypeAlias = tuple[Candidate, float]


class Prediction(NamedTuple):
    program: Program
    probability: float
    """The answer's share of the beam. It is not calibrated."""


def rerank(parser: Parser, reading: Reading, beams: Sequence[Sequence[Candidate]]) -> torch.Tensor:
    """[questions, candidates]: each beam's log-probabilities with the reranker's corrections, padded with -inf."""
    policy = parser.policy
    scores = send(
        [candidate.log_prob - _FAULT * candidate.is_faulty for beam in beams for candidate in beam], policy.device
    )
    if (torch.is_grad_enabled() or not policy.reranker.is_silent) and not beams[0][0].program.is_relational:
        scores = policy.corrections(reading, pack_candidates(beams, parser.featurizer)) + scores
    return Grid(owners_of(beams), len(beams), policy.device).spread(scores, -torch.inf)


@torch.no_grad()
def weigh(parser: Parser, inputs: Sequence[Input], critic: Critic | None = None) -> list[list[Weighed]]:
    """Each question's beam, with each candidate's share of it. A critic adds to the log-probabilities."""
    policy = parser.policy
    if policy.training:
        policy.eval()
    weighed = {}
    order = sorted(range(len(inputs)), key=lambda i: len(inputs[i].tokens.ids))
    for start in range(0, len(order), _BATCH):
        positions = order[start : start + _BATCH]
        batch = [inputs[i] for i in positions]
        with mixed_precision(policy.device):
            reading = policy.read(pack_questions(batch))
            beams = beam_search(policy, reading, batch)
            scores = rerank(parser, reading, beams)
        if critic and not beams[0][0].program.is_relational:
            contested = np.array([len(beam) > 1 for beam in beams])
            pairs = [(candidate.graph, candidate.program) for beam in beams if len(beam) > 1 for candidate in beam]
            judged = scores.isfinite() & send(contested, policy.device)[:, None]
            scores[judged] += scores.new_tensor(critic(pairs))
        for i, beam, chances in zip(positions, beams, scores.softmax(1).tolist(), strict=True):
            weighed[i] = list(zip(beam, chances, strict=False))
    return [weighed[i] for i in range(len(inputs))]


def predict(parser: Parser, inputs: Sequence[Input], critic: Critic | None = None) -> list[Prediction]:
    """The best program for each question."""
    return [choose(beam) for beam in weigh(parser, inputs, critic)]


def choose(beam: Sequence[Weighed]) -> Prediction:
    """The likeliest program for the likeliest answer."""
    return pooled(beam)[0]


def pooled(beam: Sequence[Weighed]) -> list[Prediction]:
    """The likeliest program for each answer, the likeliest answer first."""
    pools: dict[object, Prediction] = {}
    for candidate, chance in sorted(beam, key=lambda pair: -pair[1]):
        key = _pool(candidate)
        leader, probability = pools.get(key, (candidate.program, 0.0))
        pools[key] = Prediction(leader, probability + chance)
    return sorted(pools.values(), key=lambda prediction: -prediction.probability)


def _pool(candidate: Candidate) -> object:
    """Plain SELECTs give ordered lists. Those that find nothing each stand alone, because wrong ones pile up there."""
    if candidate.program.is_relational:
        return tuple(map(tuple, as_rows(candidate.denotation))) or str(candidate.program)
    if not candidate.graph.grammar.plain_select:
        return frozenset(candidate.denotation)
    return candidate.denotation if any(candidate.denotation) else str(candidate.program)
