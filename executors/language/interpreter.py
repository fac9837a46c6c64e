"""The bitset interpreter."""

from typing import Any, Protocol

from executors.errors import ProgramError
from executors.language.operator import Role
from executors.language.program import Program, Step
from executors.tables.column import Column
from executors.tables.rows import Rows
from executors.tables.table import Table
from executors.values.types import Denotation

_FILTER = Role.FILTER


class Executor(Protocol):
    def __call__(self, program: Program, table: Table) -> Denotation:
        """The program's result. Raises `ProgramError` if the program does not fit the table."""


def bind(step: Step, table: Table) -> tuple[Any, ...]:
    """The step's arguments: its columns, checked against its types, or else the table; then its literals."""
    columns = [_column(step, position, table) for position in range(len(step.columns))]
    return (*(tuple(columns) or (table,)), *step.literals)


def advance(step: Step, rows: Rows, table: Table) -> Any:
    """One step of a program: the rows that it leaves, or an output's denotation."""
    function, arguments = step.operator.function, bind(step, table)
    return rows & function(*arguments) if step.operator.role is _FILTER else function(rows, *arguments)


def interpret(program: Program, table: Table) -> Denotation:
    result: Any = table.body
    for step in program.steps:
        operator = step.operator
        if operator.role is _FILTER:
            result &= operator.function(_column(step, 0, table), *step.literals)
        elif not step.columns:  # This branch and the next only skip `bind`, which would take a fifth of the time.
            result = operator.function(result, table, *step.literals)
        elif len(step.columns) == 1:
            result = operator.function(result, _column(step, 0, table), *step.literals)
        else:
            result = operator.function(result, *bind(step, table))
    denotation: Denotation = result
    return denotation


def _column(step: Step, position: int, table: Table) -> Column:
    column = table.column(step.columns[position])
    if column.kind not in step.kinds[position]:
        raise ProgramError(f"{step} does not fit the {column.kind.name.lower()} column {column.name!r}")
    return column
