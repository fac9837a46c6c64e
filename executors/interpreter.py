"""The bitset interpreter."""

from collections.abc import Sequence
from typing import Any, Protocol

from executors.errors import ProgramError
from executors.operators import Role
from executors.program import Program, Step
from executors.table import Table
from executors.values import Denotation


class Executor(Protocol):
    def __call__(self, program: Program, table: Table) -> Denotation:
        """The program's result. Raises `ProgramError` if the program does not fit the table."""


def bind(step: Step, table: Table) -> Sequence[Any]:
    """The step's arguments, checked against its operator's types: its columns, or else the table, then its values."""
    if not step.columns:
        return (table, *step.literals)
    arguments: list[Any] = []
    for name, kinds in zip(step.columns, step.operator.columns, strict=True):
        column = table.by_name.get(name) or table.parts_by_name.get(name)
        if column is None:
            raise ProgramError(f"the table has no column {name!r}")
        if column.kind not in kinds or (
            step.operator.role is Role.FILTER and not all(map(column.takes, step.literals))
        ):
            raise ProgramError(f"{step} does not fit the {column.kind.name.lower()} column {name!r}")
        arguments.append(column)
    arguments += step.literals
    return arguments


def interpret(program: Program, table: Table) -> Denotation:
    result: Any = table.body
    for step in program.steps:
        operator = step.operator
        if operator.role is Role.FILTER:
            result &= operator.function(*bind(step, table))
        else:
            result = operator.function(result, *bind(step, table))
    denotation: Denotation = result
    return denotation
