"""A program, restated so that its SQL gives the printed answer from the source's own columns."""

import re

from executors.language.expression import Call
from executors.language.frames import Frame
from executors.language.interpreter import advance_place, first_place, interpret
from executors.language.operators import filters
from executors.language.operators.outputs import select
from executors.language.program import Program, Step
from executors.tables.column import Column
from executors.tables.table import Table
from executors.values.text import words
from executors.values.types import Literal, Phrase

_MAX_LISTED = 50


def as_printed(program: Program, table: Table) -> Program:
    """This alone depends on the table's cells: it passes the same rows of them, and may not of others."""
    *steps, output = program.steps
    if any(map(_has_phrase, steps)):
        place = first_place(table)
        for i, step in enumerate(steps):
            steps[i] = _without_phrases(step, place.frame) if _has_phrase(step) else step
            place = advance_place(step, place)
    if output.operator is not select:
        return Program((*steps, output))
    cells = interpret(program, table)
    if None in cells:
        steps.append(Step.of("where", Call("is_filled", output.operands)))
    filled = [cell for cell in cells if cell is not None]
    return Program((*steps, Step.of("show_distinct", *output.operands) if len(set(filled)) < len(filled) else output))


def _has_phrase(step: Step) -> bool:
    is_match = step.operator in (filters.equals, filters.differs, filters.either)
    return is_match and any(isinstance(literal, Phrase) for literal in step.literals)


def _without_phrases(step: Step, frame: Frame) -> Step:
    """No engine folds words as a phrase does. One that matches too many cells to list keeps its helper column."""
    name, column = step.operands[0], frame.column(step.operands[0])
    cells = [cell for literal in step.literals for cell in _cells(literal, column)]
    if step.operator is not filters.differs and len(cells) > len(step.literals):
        texts = [_substring(literal, column) for literal in step.literals]
        if None not in texts:
            return Step.of("where", Call("any_of", tuple(Call("contains", (name, text or "")) for text in texts)))
    if len(cells) > _MAX_LISTED:
        return step
    return Step.of("where", Call("none_of" if step.operator is filters.differs else "one_of", (name, *cells)))


def _cells(literal: Literal, column: Column) -> list[Literal]:
    if not isinstance(literal, Phrase):
        return [literal]
    return [*column.containing(words(literal.text))] or [literal.text]


def _substring(literal: Literal, column: Column) -> str | None:
    """Text that just the matching cells contain, if the phrase as it is typed or folded is that."""
    texts = (literal.text, " ".join(words(literal.text))) if isinstance(literal, Phrase) else ()
    same = (text for text in texts if column.rows_holding(f"(?i){re.escape(text)}") == column.matching(literal))
    return next(same, None)
