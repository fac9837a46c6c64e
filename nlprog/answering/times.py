"""Times of day in a question about timestamps. The policy sees only the date, and its time is put back afterwards."""

import re
from dataclasses import replace
from itertools import pairwise

from executors.errors import InputError
from executors.language.program import Program, Step
from executors.tables.table import Table
from executors.values.dates import read_time
from executors.values.prose.dates import date_of, find_dates
from executors.values.types import Date, Moment

_TIME = r"\d\d?(?::\d\d){1,2}(?: ?[ap]\.?m\b)?|\d\d? ?[ap]\.?m\b"
_AFTER_A_DATE = re.compile(rf",? (?:at )?({_TIME})", re.IGNORECASE)
_BEFORE_A_DATE = re.compile(rf"\b({_TIME}),? (?:on )?(?:the )?$", re.IGNORECASE)
_ANYWHERE = re.compile(rf"\b(?:{_TIME})", re.IGNORECASE)


def without_times(question: str, table: Table) -> tuple[str, list[Moment]]:
    """The question less each time that stands beside a full date, and the moments that those made."""
    moments: list[Moment] = []
    if not _stamped(table):
        return question, moments
    question = re.sub(r"(?<=\d)T(?=\d\d:)", " ", question)
    for date in reversed(find_dates(question)):
        beside = _AFTER_A_DATE.match(question, date.end()) or _BEFORE_A_DATE.search(question[: date.start()])
        if beside and all(day := date_of(date)) and (time := read_time(beside[1])):
            moments.insert(0, Moment(*day, time.seconds))
            question = question[: beside.start()] + question[beside.end() :]
    return question, moments


def with_times(program: Program, question: str, table: Table) -> Program:
    """A time without a date would need a filter by the hour, which the language lacks, and so is refused."""
    stamped, (rest, waiting) = _stamped(table), without_times(question, table)

    def timed(step: Step) -> Step:
        literals = list(step.literals)
        for i, literal in enumerate(literals):
            moment = next((moment for moment in waiting if isinstance(literal, Date) and moment[:3] == literal), None)
            if moment and step.columns[0] in stamped:
                literals[i] = moment
                waiting.remove(moment)
        return replace(step, literals=tuple(literals))

    def is_used(time: str) -> bool:
        filters = (step for step in program.steps if step.literals and step.columns)
        return any(time in str(step) or table.column(step.columns[0]).is_clock for step in filters)

    steps = tuple(map(timed, program.steps))
    if stamped and (waiting or not all(map(is_used, _ANYWHERE.findall(rest)))):
        raise InputError(f"{stamped[0]} can be compared only with a whole moment: give each time its full date")
    return Program(steps)


def moves_from_a_day(program: Program, question: str, table: Table) -> bool:
    """Whether it takes "before 1 pm on May 3" for the row before that day's, as it might if there were no time."""
    days = {moment[:3] for moment in without_times(question, table)[1]}
    pairs = pairwise(program.steps)
    return any(not days.isdisjoint(step.literals) and later.operator.starts_from for step, later in pairs)


def _stamped(table: Table) -> list[str]:
    return [column.name for column in table.columns if column.traits and column.traits.has_times]
