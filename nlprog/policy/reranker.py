"""The reranker: a second look at finished programs, which also sees what each one returns.

It adds a correction to the policy's log-probability, so it starts as a no-op. It reads the policy's encoder and move
vectors but never changes them.
"""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from math import exp
from typing import NamedTuple

import numpy as np
from torch import Tensor, nn

from executors.program import Program
from executors.text import TOKEN, words
from executors.values import Denotation, render
from nlprog.policy.features import answer_outcome
from nlprog.policy.inputs import Vocabulary
from nlprog.policy.layers import Attend, Grid, pad
from nlprog.policy.prefix import Prefix, Steps
from nlprog.search.graph import Graph, Route
from nlprog.search.linking import LinkKind

_RESULT_TOKENS = 8
_MAGNITUDES = (0, 1, 2, 3, 6, 11, 21, 101, 1000, 2100)
_SIZES = {"outcome": 16, "magnitude": len(_MAGNITUDES) + 2, "echo": 3, "rows": 5, "links": 9, "steps": 6, "support": 12}
_FIRST = np.array(list(accumulate(_SIZES.values(), initial=0))[:-1])


class Candidate(NamedTuple):
    """A finished program from the beam."""

    log_prob: float
    route: Route
    taken: Steps
    program: Program
    prefix: Prefix
    """All but its output."""
    denotation: Denotation

    @classmethod
    def ending(cls, prefix: Prefix, slot: int, log_prob: float) -> "Candidate":
        graph, route = prefix.features.graph, prefix.route_through(slot)
        denotation = graph.moves[route[-1]].run(prefix.state.rows)
        return cls(log_prob, route, prefix.steps_through(slot), graph.program(route), prefix, denotation)


class Reranker(nn.Module):
    def __init__(self, width: int, word_width: int, dropout: float) -> None:
        super().__init__()
        self.features = nn.Embedding(sum(_SIZES.values()), width)
        nn.init.normal_(self.features.weight, std=0.3)
        self.program = nn.Linear(width, width)
        self.result = nn.Sequential(nn.LayerNorm(word_width), nn.Dropout(dropout), nn.Linear(word_width, width))
        self.attend = Attend(width)
        last = nn.Linear(width, 1, bias=False)
        self.score = nn.Sequential(nn.LayerNorm(width), nn.Dropout(dropout), nn.Linear(width, width), nn.GELU(), last)
        self.silence()

    @property
    def is_silent(self) -> bool:
        return not self.score.get_parameter("4.weight").any()

    def silence(self) -> None:
        """Make every correction zero."""
        nn.init.zeros_(self.score.get_parameter("4.weight"))

    def forward(
        self, grid: Grid, states: Tensor, mask: Tensor, programs: Tensor, results: Tensor, ids: Tensor
    ) -> Tensor:
        """[candidates]: corrections. `programs`, `results` and the feature `ids` have a row per candidate."""
        described = self.program(programs) + self.result(results) + self.features(ids).sum(1)
        scores: Tensor = self.score(self.attend(described, grid, self.attend.project(states), mask))
        return scores[:, 0].float()


def result_tokens(beams: Sequence[Sequence[Candidate]], vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    """[candidates, tokens]: the start of each result as the encoder's tokens, and the mask of real ones."""
    pieces = []
    for candidate in (candidate for beam in beams for candidate in beam):
        tokens = TOKEN.findall(" ".join(map(render, candidate.denotation[:2]))[:200])[:_RESULT_TOKENS]
        pieces.append(np.array([p for token in tokens for p in vocabulary.pieces(token)][:_RESULT_TOKENS], np.int64))
    return pad(pieces), pad([np.ones(len(row), bool) for row in pieces])


def describe(graph: Graph, beam: Sequence[Candidate]) -> np.ndarray:
    """[candidates, features]: what each result is like, and how it sits with the question and the rest of the beam."""
    asked = set(graph.question.words)
    links = [link for link in graph.links if link.rows and link.kind < LinkKind.VALUE_IN_RANGE]
    results = [frozenset(candidate.denotation) for candidate in beam]
    rows = []
    for candidate, result in zip(beam, results, strict=True):
        first = candidate.denotation[0] if candidate.denotation else None
        read = candidate.prefix.state.rows
        said = set(words(render(first)[:200]))
        used = sum(graph.moves[index].span_bits for index in candidate.route)
        unused = [link for link in links if not link.span.bits & used]
        met = {link.span for link in unused if link.rows & read}
        unmet = {link.span for link in unused} - met
        allies = [other for other, theirs in zip(beam, results, strict=True) if theirs == result]
        rows.append(
            (
                answer_outcome(candidate.denotation),
                1 + bisect(_MAGNITUDES, first) if isinstance(first, float) else 0,
                bool(said & asked) + (bool(said) and said <= asked),
                min(read.bit_count(), 3) + (read == graph.table.body),
                3 * min(len(met), 2) + min(len(unmet), 2),
                len(candidate.route) - 1,
                4 * min(len(allies) - 1, 2) + bisect((0.05, 0.2, 0.5), sum(exp(ally.log_prob) for ally in allies)),
            )
        )
    described: np.ndarray = np.array(rows, np.int64).reshape(-1, len(_SIZES)) + _FIRST
    return described
