"""The bitset interpreter."""

from typing import Any, Protocol

from executors.errors import ProgramError
from executors.language.clauses import Place
from executors.language.frames import Grouped, Scan
from executors.language.multiplying import multiplied
from executors.language.operator import CLAUSES, Role
from executors.language.program import Program, Step
from executors.tables.column import Column, Kind
from executors.tables.database import Database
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
    if needs_frames(program, table):
        return _interpret_on_frames(program, table)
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


def needs_frames(program: Program, table: Table) -> bool:
    """On a database, any column may lie across a key."""
    return program.is_relational or isinstance(table, Database)


def first_place(table: Table) -> Place:
    """Where a relational program begins: at all the rows of the first table."""
    database = Database.of(table)
    return Place.whole(Scan.of(database, next(iter(database.tables))))


def advance_place(step: Step, place: Place) -> Any:
    """One step of a relational program: its next place, or an output's denotation."""
    if step.name in CLAUSES:
        return step.operator.function(place, *step.arguments)
    frame, rows = place
    if step.operator.role is not Role.OUTPUT:
        return Place(frame, advance(step, rows, frame))
    _refuse_multiplied(step, place)
    return advance(step, rows, frame)


def _interpret_on_frames(program: Program, table: Table) -> Denotation:
    result: Any = first_place(table)
    for step in program.steps:
        result = advance_place(step, result)
    denotation: Denotation = result
    return denotation


def _refuse_multiplied(output: Step, place: Place) -> None:
    """An output that adds a column up must not meet a row from across a key twice."""
    frame, rows = place
    if output.operator.exact or output.operator.needs_two_figures:
        return
    if output.operator.reads_every_row:
        rows = frame.body
    keys = [operand for operand, kinds in zip(output.operands, output.kinds, strict=True) if Kind.TEXT in kinds]
    for operand in output.operands:
        if operand not in keys and frame.repeats_a_parent(operand, Grouped(frame, rows, keys).groups):
            raise ProgramError(multiplied(operand))


def _column(step: Step, position: int, table: Table) -> Column:
    column = table.column((step.expressions or step.columns)[position])  # type: ignore[arg-type]
    if column.kind not in step.kinds[position]:
        raise ProgramError(f"{step} does not fit the {column.kind.name.lower()} column {column.name!r}")
    return column
