"""Finished programs from a beam, and what the reranker sees of them."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from math import exp
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from executors.language.program import Program
from executors.values.printing import render
from executors.values.text import TOKEN, words
from executors.values.types import Denotation, Value
from nlprog.encoding.batch import CandidateBatch, pad
from nlprog.encoding.features import Overlap, result_outcome
from nlprog.encoding.inputs import Featurizer
from nlprog.encoding.layout import MAGNITUDES, SHARES, CandidateLayout
from nlprog.encoding.packing import owners_of, pack_steps
from nlprog.encoding.tries import Prefix, Taken
from nlprog.encoding.vocabulary import Vocabulary
from nlprog.linking.links import LinkKind
from nlprog.linking.question import Question
from nlprog.search.graph import Graph, Route, State
from nlprog.search.linker import table_graph
from nlprog.search.move import Move
from nlprog.search.relational.accounting import ignored_words, is_senseless
from nlprog.search.relational.graph import SketchGraph

_RESULT_TOKENS = 8
_RESULT_CHARACTERS = 200


class Refusal(NamedTuple):
    """The policy's wish to decline a question."""

    probability: float
    """Of all its reasons together."""
    reason: int
    """The likeliest one's move."""


class Candidate(NamedTuple):
    log_prob: float
    route: Route
    taken: Taken
    program: Program
    prefix: Prefix
    """All but its output."""
    denotation: Denotation
    refusal: Refusal | None = None
    """The same for a whole beam. None if the policy cannot decline."""

    @classmethod
    def ending(cls, prefix: Prefix, slot: int, log_prob: float, refusal: Refusal | None = None) -> "Candidate":
        graph, route = prefix.input.graph, prefix.route_through(slot)
        denotation = graph.result(prefix.state, route)
        return cls(log_prob, route, prefix.taken_through(slot), graph.program(route), prefix, denotation, refusal)

    @property
    def graph(self) -> Graph:
        """Of a question about one table."""
        return table_graph(self.prefix.input.graph)

    @property
    def ignores_a_value(self) -> bool:
        return self.prefix.input.graph.unused_topics(self.prefix.state.used_tokens) > 0

    @property
    def unexplained(self) -> int:
        """The words that its sketch does not claim, as bits."""
        graph = self.prefix.input.graph
        return graph.unexplained(self.prefix.state) if isinstance(graph, SketchGraph) else 0

    @property
    def is_faulty(self) -> bool:
        """For a policy that may decline: whether its sketch ignores a word that matters, or makes no sense."""
        graph, sketch = self.prefix.input.graph, self.prefix.state
        if not (isinstance(graph, SketchGraph) and self.refusal):
            return False
        return bool(ignored_words(graph, sketch)) or is_senseless(sketch)

    @property
    def state(self) -> State:
        """The state that its output reads."""
        state: State = self.prefix.state
        return state

    @property
    def moves(self) -> list[Move]:
        return [self.graph.moves[index] for index in self.route]


def pack_candidates(beams: Sequence[Sequence[Candidate]], featurizer: Featurizer) -> CandidateBatch:
    candidates = [candidate for beam in beams for candidate in beam]
    results = [_result_tokens(candidate.denotation, featurizer.vocabulary) for candidate in candidates]
    return CandidateBatch(
        steps=pack_steps(owners_of(beams), [candidate.taken for candidate in candidates]),
        result_tokens=pad(results),
        result_mask=pad([np.ones(len(tokens), bool) for tokens in results]),
        features=np.array([row for beam in beams for row in _features(beam, featurizer.layout.candidates)], np.int64),
    )


def _result_tokens(denotation: Denotation, vocabulary: Vocabulary) -> NDArray[np.int64]:
    tokens = TOKEN.findall(" ".join(map(render, denotation[:2]))[:_RESULT_CHARACTERS])[:_RESULT_TOKENS]
    return np.array([piece for token in tokens for piece in vocabulary.pieces(token)][:_RESULT_TOKENS], np.int64)


def _features(beam: Sequence[Candidate], layout: CandidateLayout) -> Iterator[tuple[Any, ...]]:
    """What each result is like, and how it sits with the question and the rest of the beam."""
    graph, results = beam[0].graph, [frozenset(candidate.denotation) for candidate in beam]
    for candidate, result in zip(beam, results, strict=True):
        first, rows = next(iter(candidate.denotation), None), candidate.state.rows
        allies = [other for other, theirs in zip(beam, results, strict=True) if theirs == result]
        met, unmet = _ignored_spans(candidate)
        yield (
            layout.outcome[result_outcome(candidate.denotation)],
            layout.magnitude[bisect(MAGNITUDES, first)] if isinstance(first, float) else layout.no_magnitude,
            layout.echo[_echo(first, graph.question)],
            layout.rows[min(rows.bit_count(), 3) + (rows == graph.table.body)],
            layout.links[min(met, 2), min(unmet, 2)],
            layout.steps[len(candidate.route) - 1],
            layout.support[min(len(allies) - 1, 2), bisect(SHARES, sum(exp(ally.log_prob) for ally in allies))],
        )


def _echo(value: Value, question: Question) -> Overlap:
    said = set(words(render(value)[:_RESULT_CHARACTERS]))
    if said.isdisjoint(question.words):
        return Overlap.NONE
    return Overlap.ALL if said.issubset(question.words) else Overlap.SOME


def _ignored_spans(candidate: Candidate) -> tuple[int, int]:
    """How many linked spans the program ignores although its rows meet them, and how many its rows don't meet."""
    links = [link for link in candidate.graph.links if link.rows and link.kind < LinkKind.VALUE_IN_RANGE]
    ignored = [link for link in links if not link.span.bits & candidate.state.used_tokens]
    met = {link.span for link in ignored if link.rows & candidate.state.rows}
    return len(met), len({link.span for link in ignored} - met)
