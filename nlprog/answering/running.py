"""From a program to its result: the checks, the answer, its SQL and its notes."""

from typing import cast

from executors.errors import AmbiguousDates, InputError
from executors.language.interpreter import bind, needs_frames
from executors.language.program import Program
from executors.language.wording import in_words, relative_dates
from executors.tables.column import Column
from executors.tables.database import Database
from executors.tables.table import Table
from executors.values.printing import answer_items
from executors.values.types import Relation
from nlprog.answering.figures import check_figures
from nlprog.answering.guess import Guess
from nlprog.answering.loaded_table import LoadedTable
from nlprog.answering.notes import notes_on_reading
from nlprog.answering.outputs.columns import result_columns
from nlprog.answering.probes import check_relational
from nlprog.answering.result import Result
from nlprog.answering.sources import DatabaseSource, Source
from nlprog.answering.understood import check_day_counts, check_understood


def run(question: str, guess: Guess, table: Table, source: Source, dialect: str | None) -> Result:
    """Raises `InputError` if the program does not fit the table, or would add or order what makes no sense."""
    program, dialect = guess.program, dialect or source.dialect
    used = _checked_columns(program, table)
    for each in Database.of(table).tables.values():
        check_day_counts(question, used, each)
    denotation = source.run(program, table)
    columns, answer = result_columns(program, table, denotation), answer_items(denotation)
    notes = [*guess.notes, *relative_dates(program), *notes_on_reading(program, table, used)]
    if isinstance(denotation, Relation) and not any(cell is not None for row in denotation for cell in row):
        notes += ["The cells that it reads are empty, or no row matches."] if answer else []
        answer = []
    source_sql = source.source_sql(program, table, dialect)
    if source_sql is None and isinstance(source, DatabaseSource) and dialect == source.dialect:
        notes.append("On the database itself this SQL fails or gives another answer. It runs on a --save-db copy.")
    return Result(
        question=question,
        answer=cast(list[str], answer),
        headers=[column.name for column in columns] if columns[1:] else [],
        program=str(program),
        explanation=in_words(program),
        sql=source.sql(program, table, dialect),
        confidence=round(guess.confidence, 4),
        notes=list(dict.fromkeys(notes)),
        source_sql=source_sql,
        columns=columns,
    )


def run_written(text: str, loaded: LoadedTable, dialect: str | None) -> Result:
    """A program that the user wrote or edited."""
    if not isinstance(text, str) or "(" not in text or text.lstrip()[:7].upper() == "SELECT ":
        raise InputError('a program is text such as: equals("Region", "North") | show(sum("Sales"))')
    guess = Guess(Program.parse(text), 1.0, ["This program was given, and not predicted."])
    return agreed([run("", guess, table, loaded.source, dialect) for table in loaded.readings], loaded)


def agreed(results: list[Result], loaded: LoadedTable) -> Result:
    """The one result of a question that was answered for each possible order of day and month."""
    if results[0].answer != results[-1].answer:
        raise AmbiguousDates(
            f"{loaded.doubt or 'a date in the question could be day or month first'}, and the answer to "
            f"{results[0].question or results[0].program!r} depends on it: "
            "pass --day-first or --month-first (in Python, read with day_first)"
        )
    return results[0]


def _checked_columns(program: Program, table: Table) -> list[Column]:
    if needs_frames(program, table):
        return check_relational(program, table)
    for step in program.steps:
        bind(step, table)
    check_understood(program, table)
    check_figures(program, table)
    return [table.origin(name)[0] for step in program.steps for name in step.columns]
