"""One or more trained models that answer together."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple, TypeVar

from nlprog.data.dataset import Asked, Dataset
from nlprog.decoding.calibration import Calibration
from nlprog.decoding.parser import Parser
from nlprog.decoding.prediction import Critic, Prediction, Weighed, pooled, weigh
from nlprog.search.grammar import Grammar
from nlprog.search.linker import AnyGraph, link_question

T = TypeVar("T")
_CHUNK = 2048
"""Questions whose beams are held at once."""


class Member(NamedTuple):
    parser: Parser
    calibration: Calibration
    critic: Critic | None


class Ensemble:
    """Each model has an equal vote, which it spreads over its beam. They may differ in every other way."""

    def __init__(self, members: Sequence[Member]) -> None:
        self.members = members

    @property
    def sketches(self) -> bool:
        return all(member.parser.grammar.actions for member in self.members)

    @property
    def steps(self) -> bool:
        """Whether they write steps over one table."""
        return all(member.parser.grammar.operators for member in self.members)

    def weigh(
        self, questions: Sequence[T], link: Callable[[T, Grammar], AnyGraph], grammar: Grammar
    ) -> Iterator[list[Weighed]]:
        """Each question's candidates. `link` makes its graph, for each model in as much of `grammar` as that knows."""
        grammars = [grammar.within(member.parser.grammar) for member in self.members]
        for start in range(0, len(questions), _CHUNK):
            chunk = questions[start : start + _CHUNK]
            graphs = {offered: [link(question, offered) for question in chunk] for offered in set(grammars)}
            votes = [
                weigh(parser, list(map(parser.prepare, graphs[offered])), critic)
                for (parser, _, critic), offered in zip(self.members, grammars, strict=True)
            ]
            for beams in zip(*votes, strict=True):
                yield [(candidate, chance / len(beams)) for beam in beams for candidate, chance in beam]

    def choose(self, beam: Sequence[Weighed]) -> Prediction:
        """The best program, and the calibrated chance that its answer is right."""
        candidate, confidence = next(self.ranked(beam))
        return Prediction(candidate.program, confidence)

    def ranked(self, beam: Sequence[Weighed]) -> Iterator[Weighed]:
        """The same for each different answer, the likeliest first."""
        for best in pooled(beam):
            candidate = next(candidate for candidate, _ in beam if candidate.program is best.program)
            yield candidate, fmean(member.calibration.confidence(beam, best) for member in self.members)

    def predict(self, dataset: Dataset, questions: Sequence[Asked]) -> list[Prediction]:
        return list(map(self.choose, self.weigh(questions, link_question, Grammar.of(dataset))))
