"""The bitset interpreter."""

from typing import Protocol

from executors.errors import ProgramError
from executors.operators import Role
from executors.program import Program, Step
from executors.table import Column, Table
from executors.values import Denotation


class Executor(Protocol):
    def __call__(self, program: Program, table: Table) -> Denotation:
        """The program's result. Raises `ProgramError` if the program does not fit the table."""


def target(step: Step, table: Table) -> Column | Table:
    """What the step works on: its column, checked against the operator's types, or else the table."""
    if step.column is None:
        return table
    column = table.by_name.get(step.column)
    if column is None:
        raise ProgramError(f"the table has no column {step.column!r}")
    if column.kind not in step.operator.kinds or not all(map(column.takes, step.literals)):
        raise ProgramError(f"{step} does not fit the {column.kind.name.lower()} column {column.name!r}")
    return column


def interpret(program: Program, table: Table) -> Denotation:
    rows = table.body
    for step in program.steps[:-1]:
        if step.operator.role is Role.FILTER:
            rows &= step.operator.function(target(step, table), *step.literals)
        else:
            rows = step.operator.function(rows, target(step, table))
    final = program.steps[-1]
    denotation: Denotation = final.operator.function(rows, target(final, table))
    return denotation
