"""A trained model that answers questions about users' tables."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import cast

from executors.errors import AmbiguousDates, InputError, ProgramError
from executors.language.interpreter import bind, interpret
from executors.language.operator import Gives
from executors.language.program import Program
from executors.language.wording import in_words, relative_dates
from executors.tables.table import Table
from executors.values.printing import answer_items
from nlprog.answering.codes import with_whole_codes
from nlprog.answering.conditions import doubting_stray_numbers, keeping_names
from nlprog.answering.figures import check_figures
from nlprog.answering.loaded_table import LoadedTable
from nlprog.answering.notes import notes_on
from nlprog.answering.result import Result
from nlprog.answering.since import including_since
from nlprog.answering.sources import Source
from nlprog.answering.times import moves_from_a_day, with_times, without_times
from nlprog.answering.understood import check_day_counts, check_understood, with_guesses
from nlprog.decoding.ensemble import Ensemble
from nlprog.decoding.prediction import Weighed
from nlprog.linking.excerpt import excerpt
from nlprog.search.grammar import Grammar
from nlprog.search.graph import Graph
from nlprog.support.caches import forget_tables

_CACHED = 500


class Model:
    """Get one from `nlprog.load`."""

    def __init__(self, ensemble: Ensemble) -> None:
        self._ensemble = ensemble

    def ask(self, table: object, question: str, *, dialect: str | None = None) -> Result:
        """`table` is a path, a pandas or Polars frame, an Arrow table, or what `nlprog.read` made of one.

        The SQL is for DuckDB, unless the table is in a SQLite database or `dialect` says otherwise.
        """
        return self.ask_many(table, [question], dialect=dialect)[0]

    def ask_many(self, table: object, questions: Iterable[str], *, dialect: str | None = None) -> list[Result]:
        """Read the table once, and answer the questions in batches."""
        questions = questions if isinstance(questions, str) else list(questions)
        if isinstance(questions, str) or not all(isinstance(question, str) for question in questions):
            raise InputError("ask takes a question as a string, and ask_many a list of them")
        forget_tables(_CACHED)
        loaded = table if isinstance(table, LoadedTable) else LoadedTable(table)
        versions = list(map(loaded.versions, questions))
        source, dialect = loaded.source, dialect or loaded.source.dialect
        grammar, results = Grammar(bind_numbers=True, keep_ties=True), []
        beams = self._ensemble.weigh(list(chain(*versions)), _link, grammar)
        for question, readings in zip(questions, versions, strict=True):
            found = [self._result(question, next(beams), version, source, dialect) for version in readings]
            if found[0].answer != found[-1].answer:
                raise AmbiguousDates(
                    f"{loaded.doubt or 'a date in the question could be day or month first'}, and the answer to "
                    f"{question!r} depends on it: pass --day-first or --month-first (in Python, read with day_first)"
                )
            results.append(found[0])
        return results

    def _result(
        self, question: str, beam: Sequence[Weighed], version: tuple[str, Table], source: Source, dialect: str
    ) -> Result:
        respelled, table = version
        beam = keeping_names(doubting_stray_numbers(beam))
        beam = [(with_whole_codes(candidate), chance) for candidate, chance in beam if _fits(candidate.program, table)]
        beam = [weighed for weighed in beam if not moves_from_a_day(weighed[0].program, respelled, table)] or beam
        if not beam:
            raise InputError(f"no program for {question!r} runs on the whole table; try other words")
        program, confidence = self._ensemble.choose(beam)
        candidate, output = next(c for c, _ in beam if c.program is program), program.steps[-1]
        program = including_since(with_times(program, respelled, table), candidate)
        check_understood(program, table)
        check_day_counts(question, program, table)
        check_figures(program, table)
        headers = []
        if output.operator.gives is Gives.PAIRS:
            headers = [output.columns[0], output.operator.header.format(*output.columns) or output.name]
        notes = list(dict.fromkeys([*relative_dates(program), *notes_on(candidate, table)]))
        if not all(member.calibration.questions for member in self._ensemble.members):
            notes.append("The confidence is not calibrated: this model was saved without dev questions.")
        return Result(
            question=question,
            answer=cast(list[str], answer_items(interpret(program, table))),
            headers=headers,
            program=str(program),
            explanation=in_words(program),
            sql=source.sql(program, table, dialect),
            confidence=round(confidence, 4),
            notes=notes,
            source_sql=source.source_sql(program, table, dialect),
        )


def _link(version: tuple[str, Table], grammar: Grammar) -> Graph:
    (question, _), table = without_times(*version), version[1]
    return Graph(question, with_guesses(excerpt(table, question, grammar.cues)), grammar)


def _fits(program: Program, table: Table) -> bool:
    """A part of a column may be common in an excerpt, and too rare in its table."""
    try:
        for step in program.steps:
            bind(step, table)
    except ProgramError:
        return False
    return True
