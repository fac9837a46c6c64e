"""Reading questions as steps over one table. That is all an older model can do, and it knows the order of rows."""

from collections.abc import Iterator, Sequence

from executors.errors import ProgramError
from executors.language.interpreter import bind
from executors.language.program import Program
from executors.tables.column import NUMERIC
from executors.tables.database import Database
from executors.tables.table import Table
from executors.values.text import words
from nlprog.answering.codes import with_whole_codes
from nlprog.answering.conditions import doubting_stray_numbers, keeping_names
from nlprog.answering.declining import FILLERS
from nlprog.answering.guess import Guess
from nlprog.answering.notes import notes_on
from nlprog.answering.since import including_since
from nlprog.answering.times import moves_from_a_day, with_times, without_times
from nlprog.answering.understood import with_guesses
from nlprog.decoding.ensemble import Ensemble
from nlprog.decoding.prediction import Weighed
from nlprog.encoding.candidates import Candidate
from nlprog.linking.excerpt import excerpt
from nlprog.linking.links import LinkKind
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph


def step_beams(ensemble: Ensemble, asked: Sequence[tuple[str, Table]]) -> Iterator[list[Weighed]]:
    return ensemble.weigh(asked, _link, Grammar(bind_numbers=True, keep_ties=True))


def step_guesses(ensemble: Ensemble, beam: Sequence[Weighed], question: str, table: Table) -> Iterator[Guess]:
    """One for each different result, the likeliest first. A guess's doubt is about the words that it leaves out."""
    beam = keeping_names(doubting_stray_numbers(beam))
    beam = [(with_whole_codes(candidate), chance) for candidate, chance in beam if _fits(candidate.program, table)]
    beam = [weighed for weighed in beam if not moves_from_a_day(weighed[0].program, question, table)] or beam
    for candidate, confidence in ensemble.ranked(beam):
        program = including_since(with_times(candidate.program, question, table), candidate)
        yield Guess(program, confidence, list(notes_on(candidate, table)), " ".join(_unexplained(candidate, table)))


def _unexplained(candidate: Candidate, table: Table) -> list[str]:
    """The words, or else a column of figures that no word names. Finding nothing for a word does not explain it."""
    graph, moves = candidate.graph, candidate.moves
    for move in moves:
        is_a_figure = move.step.columns and graph.table.columns[move.column].kind in NUMERIC
        if is_a_figure and not graph.mentions[move.column][0]:
            return list(move.step.columns)
    named = {position for move in moves for position in graph.mentions[move.column][1] if move.step.columns}
    used = sum({move.span_bits for move in moves if move.link_kind is not LinkKind.UNKNOWN})
    idle = FILLERS.union(*map(words, Database.of(table).captions.values()))
    left = (word for i, word in enumerate(graph.question.words) if i not in named and not used >> i & 1)
    return [word for word in left if word and word not in idle and not graph.question.is_plain(word)]


def _link(asked: tuple[str, Table], grammar: Grammar) -> Graph:
    (question, _), table = without_times(*asked), asked[1]
    return Graph(question, with_guesses(excerpt(table, question, grammar.cues)), grammar)


def _fits(program: Program, table: Table) -> bool:
    """A part of a column may be common in an excerpt, and too rare in its table."""
    try:
        for step in program.steps:
            bind(step, table)
    except ProgramError:
        return False
    return True
