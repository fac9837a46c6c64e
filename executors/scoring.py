"""Rewards for programs or SQL text, for training any model from answers. Nothing here needs torch."""

import os
from functools import cache
from typing import Any, NamedTuple

from executors.errors import ProgramError
from executors.language.interpreter import Executor, interpret
from executors.language.program import Program
from executors.matching import Items, SetAnswer
from executors.sql.sandbox import Sandbox
from executors.tables.table import Table
from executors.values.numbers import denoise
from executors.values.printing import answer_items
from executors.values.types import Denotation, Duration, Value


class Score(NamedTuple):
    reward: float
    """1 if the result matches the answer by WikiTableQuestions' rules, else 0."""
    result: list[str | list[str]]
    error: str | None = None
    """Why the program or query did not run."""


def score_program(program: Program | str, table: Table, answer: Items, executor: Executor = interpret) -> Score:
    try:
        denotation = executor(Program.parse(program) if isinstance(program, str) else program, table)
    except ProgramError as error:
        return Score(0.0, [], str(error))
    return _score(denotation, SetAnswer.of(answer))


def score_sql(sql: str, table: Table, answer: Items, sandbox: Sandbox | None = None) -> Score:
    """Score one DuckDB query on the table `data`. Pass a `Sandbox` of your own for other limits, or one per thread."""
    try:
        rows = (sandbox or _shared_sandbox(os.getpid())).run(sql, table)
    except ProgramError as error:
        return Score(0.0, [], str(error))
    expected = SetAnswer.of(answer)
    cells = [[_value(cell) for cell in row] for row in rows]
    if expected.is_grouped:
        return _score(tuple(tuple(row) for row in cells), expected)  # type: ignore[misc]
    values = [cell for row in cells for cell in row]
    if expected.is_number and ":" in expected.items[0]:  # SQL counts times in seconds.
        values = [Duration(value) if isinstance(value, float) else value for value in values]
    return _score(tuple(values), expected)


@cache
def _shared_sandbox(process: int) -> Sandbox:
    """One per process: a forked worker must not share its parent's pipes."""
    return Sandbox()


def _score(denotation: Denotation, expected: SetAnswer) -> Score:
    return Score(float(expected.matches(denotation)), answer_items(denotation))


def _value(cell: Any) -> Value:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, int | float) and abs(cell) < 1e308:
        return denoise(float(cell))
    return None if cell is None else str(cell)
