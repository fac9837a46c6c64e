"""Reading questions as sketches, which any table or database allows."""

from collections.abc import Iterator, Sequence

from executors.tables.database import Database
from nlprog.answering.declining import Parse, reason_to_decline
from nlprog.answering.guess import Guess
from nlprog.answering.presenting import ReadersBuilder
from nlprog.answering.sketch_notes import notes_on_sketch
from nlprog.decoding.ensemble import Ensemble
from nlprog.decoding.prediction import Weighed
from nlprog.linking.sample import sample_for
from nlprog.search.grammar import EVERYDAY, Grammar
from nlprog.search.relational.graph import SketchGraph


def sketch_beams(ensemble: Ensemble, asked: Sequence[tuple[str, Database]]) -> Iterator[list[Weighed]]:
    return ensemble.weigh(asked, _link, EVERYDAY)


def sketch_guesses(ensemble: Ensemble, beam: Sequence[Weighed]) -> Iterator[Guess]:
    """One for each different result, the likeliest first."""
    for candidate, confidence in ensemble.ranked(beam):
        graph, refusal = candidate.prefix.input.graph, candidate.refusal
        assert isinstance(graph, SketchGraph)
        sketch, start = candidate.prefix.state, graph.moves[candidate.route[-1]]
        objection = (graph.moves[refusal.reason], refusal.probability) if refusal else ()
        doubt = reason_to_decline(Parse(graph, sketch, confidence, *objection))
        program = graph.program(candidate.route, ReadersBuilder)
        yield Guess(program, confidence, list(notes_on_sketch(graph, sketch, start)), doubt)


def _link(asked: tuple[str, Database], grammar: Grammar) -> SketchGraph:
    question, database = asked
    return SketchGraph(question, sample_for(database, question, grammar.cues), grammar)
