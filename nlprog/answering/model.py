"""A trained model that answers questions about users' tables and databases."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from os import PathLike
from typing import Any, NamedTuple, TypeAlias

from executors.errors import InputError, ProgramError
from executors.tables.database import Database
from executors.tables.table import Table
from nlprog.answering.by_sketch import sketch_beams, sketch_guesses
from nlprog.answering.by_steps import step_beams, step_guesses
from nlprog.answering.glossary import Glossary, Terms
from nlprog.answering.guess import Guess
from nlprog.answering.loaded_table import LoadedTable
from nlprog.answering.result import Result
from nlprog.answering.running import agreed, run, run_written
from nlprog.data.questions import question_tokens
from nlprog.decoding.ensemble import Ensemble
from nlprog.decoding.prediction import Weighed
from nlprog.support.caches import forget_tables

GlossarySource: TypeAlias = str | PathLike[str] | Mapping[str, Any] | Glossary | None
_CACHED = 500
_BEST_GUESSES = 2
_SURE_OF_STEPS = 0.7
"""Where a sketch is in doubt, steps that explain every word are taken if they are at least this sure."""


class _Version(NamedTuple):
    """A question as the policy reads it, for one order of day and month."""

    text: str
    terms: Terms
    notes: list[str]


class Model:
    """Get one from `nlprog.load`."""

    def __init__(self, ensemble: Ensemble) -> None:
        self._ensemble = ensemble

    def ask(
        self,
        table: object,
        question: str,
        *,
        dialect: str | None = None,
        alternatives: int = 0,
        glossary: GlossarySource = None,
    ) -> Result:
        """`table` is a path, a URL, a frame, a connection, or what `nlprog.read` made of one.

        A question that is not understood is declined: see `Result.declined`. One that the data cannot bear, such as a
        sum of cells that are no numbers, raises `InputError`.
        """
        (outcome,) = self._outcomes(table, [question], dialect, alternatives, glossary)
        if isinstance(outcome, InputError):
            raise outcome
        return outcome

    def ask_many(
        self,
        table: object,
        questions: Iterable[str],
        *,
        dialect: str | None = None,
        alternatives: int = 0,
        glossary: GlossarySource = None,
    ) -> list[Result]:
        """Read the table once, and give a result for every question. One for which `ask` would raise is declined."""
        questions = questions if isinstance(questions, str) else list(questions)
        pairs = zip(questions, self._outcomes(table, questions, dialect, alternatives, glossary), strict=True)
        return [_declined(asked, str(found), []) if isinstance(found, InputError) else found for asked, found in pairs]

    def run(self, table: object, program: str, *, dialect: str | None = None) -> Result:
        """The result of a program, such as an edited `Result.program`."""
        return run_written(program, _loaded(table), dialect)

    def _outcomes(
        self, table: object, questions: Sequence[str], dialect: str | None, alternatives: int, glossary: GlossarySource
    ) -> list[Result | InputError]:
        if isinstance(questions, str) or not all(isinstance(question, str) for question in questions):
            raise InputError("ask takes a question as a string, and ask_many a list of them")
        forget_tables(_CACHED)
        loaded, words = _loaded(table), glossary if isinstance(glossary, Glossary) else Glossary.of(glossary or {})
        if not (self._ensemble.sketches or Database.of(loaded.readings[0]).is_stand_in):
            raise InputError("this model was not trained on questions about databases; pick one table with --table")
        terms = {reading: words.applied_to(reading) for reading in loaded.readings}
        outcomes: dict[int, Result | InputError] = {}
        versions: dict[int, list[_Version]] = {}
        for i, question in enumerate(questions):
            try:
                versions[i] = list(_versions(question, loaded, terms))
            except InputError as error:
                outcomes[i] = error
        beams = self._beams([version for each in versions.values() for version in each])
        for i, each in versions.items():
            pairs = [(version, next(beams)) for version in each]
            try:
                results = [self._result(questions[i], *pair, loaded, dialect, alternatives) for pair in pairs]
                outcomes[i] = agreed(results, loaded)
            except InputError as error:
                outcomes[i] = error
        return [outcomes[i] for i in range(len(questions))]

    def _beams(self, versions: Sequence[_Version]) -> Iterator[list[Weighed]]:
        if self._ensemble.sketches:
            return sketch_beams(self._ensemble, [(version.text, version.terms.extended) for version in versions])
        return step_beams(self._ensemble, [(version.text, version.terms.table) for version in versions])

    def _guesses(self, version: _Version, beam: list[Weighed]) -> Iterator[Guess]:
        ensemble, (text, terms, _) = self._ensemble, version
        if not ensemble.sketches:
            yield from (guess._replace(doubt="") for guess in step_guesses(ensemble, beam, text, terms.table))
            return
        for place, guess in enumerate(sketch_guesses(ensemble, beam)):
            if not place and guess.doubt and ensemble.steps and terms.extended.is_stand_in:
                yield from self._sure_steps(text, terms.table)
            with suppress(ProgramError):
                program, notes = terms.expanded(guess.program)
                yield guess._replace(program=program, notes=[*guess.notes, *notes])

    def _sure_steps(self, text: str, table: Table) -> Iterator[Guess]:
        """Steps can say what no sketch can, such as which row comes next."""
        with suppress(InputError):
            (beam,) = step_beams(self._ensemble, [(text, table)])
            best = islice(step_guesses(self._ensemble, beam, text, table), 1)
            yield from (guess for guess in best if not guess.doubt and guess.confidence >= _SURE_OF_STEPS)

    def _result(
        self, question: str, version: _Version, beam: list[Weighed], loaded: LoadedTable, dialect: str | None, more: int
    ) -> Result:
        def result_of(guess: Guess) -> Result:
            notes = [*version.notes, *guess.notes]
            if not all(member.calibration.questions for member in self._ensemble.members):
                notes.append("The confidence is not calibrated: this model was saved without dev questions.")
            return run(question, guess._replace(notes=notes), version.terms.table, loaded.source, dialect)

        def those_that_run(guesses: Iterable[Guess]) -> Iterator[Result]:
            for guess in guesses:
                with suppress(InputError):
                    yield result_of(guess)

        guesses = self._guesses(version, beam)
        if not (best := next(guesses, None)):
            raise InputError(f"no program for {question!r} runs on the whole table; try other words")
        if best.doubt:
            others = those_that_run(chain([best], guesses))
            return _declined(question, best.doubt, list(islice(others, max(more, _BEST_GUESSES))))
        return replace(result_of(best), alternatives=list(islice(those_that_run(guesses), more)))


def _loaded(table: object) -> LoadedTable:
    return table if isinstance(table, LoadedTable) else LoadedTable(table)


def _versions(question: str, loaded: LoadedTable, terms: Mapping[Table, Terms]) -> Iterator[_Version]:
    for respelled, table in loaded.versions(question):
        text, notes = terms[table].reworded(respelled)
        question_tokens(text)
        yield _Version(text, terms[table], notes)


def _declined(question: str, reason: str, guesses: list[Result]) -> Result:
    confidence = guesses[0].confidence if guesses else 0.0
    return Result(question, [], [], "", "", "", confidence, [], declined=reason, alternatives=guesses)
