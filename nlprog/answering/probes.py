"""The checks on cells and on units, for relational programs. Each use of a column is checked as a step like it is."""

from collections.abc import Iterator
from typing import NamedTuple

from executors.language import clauses
from executors.language.expression import Argument, Call, Form, kinds_of
from executors.language.frames import Scan
from executors.language.functions import aggregates, conditions, scalars
from executors.language.interpreter import advance_place, first_place
from executors.language.operator import Role
from executors.language.operators import filters, outputs, selections
from executors.language.program import Program, Step
from executors.tables.column import NUMERIC, Column, Kind
from executors.tables.rows import Rows, bitset, pick
from executors.tables.table import Table
from nlprog.answering.figures import check_units
from nlprog.answering.understood import check_cells

_ORDERING = {clauses.sort.name, clauses.down.name, aggregates.max_.name, aggregates.min_.name, conditions.compare.name}
_LEADING = (clauses.top_per, clauses.bottom_per)
_LIKE = {conditions.outside.name: filters.between.name, conditions.one_of.name: filters.equals.name}


class Probe(NamedTuple):
    column: str
    rows: Rows
    """Of the table that the program starts with."""
    step: Step | None
    """It reads the column as the program does. None if only its text is read."""


def check_relational(program: Program, table: Table) -> list[Column]:
    """Raises `InputError` if the program would add or order cells that make no sense together. Returns its columns."""
    place, narrowing = first_place(table), []
    for step in program.steps[:-1]:
        if step.operator is clauses.start:
            place = advance_place(step, place)
        elif step.operator.role is Role.FILTER or step.operator is clauses.where:
            narrowing.append(step)
        else:
            break
    scan, columns = place.frame, []
    assert isinstance(scan, Scan)
    passing = [advance_place(step, place).rows for step in narrowing]
    labels = next((step.arguments[:1] for step in program.steps if step.operator is clauses.group), ())
    for step in program.steps:
        rows = scan.body
        for other, passed in zip(narrowing, passing, strict=True):  # Filters commute.
            rows &= scan.body if step in narrowing and other.columns == step.columns else passed
        for probe in _probes(step, rows, scan) if step.operator is not clauses.start else ():
            columns.append(_check(probe, scan, labels))
    return list(dict.fromkeys(columns))


def _check(probe: Probe, scan: Scan, labels: tuple[Argument, ...]) -> Column:
    path, name = scan.database.resolve(scan.name, probe.column)
    table = scan.database.table(path[-1].parent) if path else scan.table
    column, rows = table.origin(name)[0], probe.rows
    if probe.step and Kind.TEXT not in (column.kind, *probe.step.kinds[0]) and name == column.name:
        if path:
            rows = bitset((row for row in pick(scan.reached(path), rows) if row is not None), table.size)
        check_cells(probe.step, column, None, rows)
        if column.kind in NUMERIC and probe.step.operator not in (filters.equals, filters.differs):
            groups = None if path or not labels else scan.column(labels[0])  # type: ignore[arg-type]
            check_units(column, table, rows, groups)
    return column


def _probes(step: Step, rows: Rows, scan: Scan) -> Iterator[Probe]:
    if step.operator.role is Role.FILTER:
        yield from _within(Call(step.name, step.arguments), rows, scan)
        return
    kinds = step.operator.columns
    for place, operand in enumerate(step.operands):
        orders = step.name in _ORDERING or (step.operator in _LEADING and not place)
        is_numeric = place < len(kinds) and Kind.TEXT not in kinds[place]
        like = outputs.sum_ if is_numeric and step.operator.role is Role.OUTPUT else selections.argmax
        yield from _of(operand, Step(like.name, ("",)) if orders or is_numeric else None, rows, scan)


def _within(call: Call, rows: Rows, scan: Scan) -> Iterator[Probe]:
    function, (first, *rest) = call.function, call.arguments or (0.0,)
    if function in (conditions.has, conditions.has_no):
        return
    if function is scalars.overall:
        rows = scan.body
    is_filter = function.form is Form.CONDITION and rest and not any(isinstance(each, Call) for each in rest)
    if is_filter and function is not conditions.compare and not function.run.__name__.endswith(("with", "contains")):
        name = _LIKE.get(call.name, filters.equals.name if function is conditions.none_of else call.name)
        for literals in [[value] for value in rest] if name == filters.equals.name else [rest]:
            yield from _of(first, Step.of(name, "", *literals), rows, scan)
        return
    for argument, type_ in zip(call.arguments, function.types(len(call.arguments)), strict=True):
        kinds = kinds_of(type_)
        like = outputs.sum_ if kinds == NUMERIC else selections.argmax
        is_read = call.name in _ORDERING or (kinds and Kind.TEXT not in kinds)
        if kinds or isinstance(argument, Call) or function is scalars.per_row:
            yield from _of(argument, Step(like.name, ("",)) if is_read else None, rows, scan)


def _of(argument: Argument, like: Step | None, rows: Rows, scan: Scan) -> Iterator[Probe]:
    """`only` and `per_row` pass a column on as it is."""
    if isinstance(argument, str):
        yield Probe(argument, rows, like)
    elif isinstance(argument, Call) and argument.function is scalars.per_row:
        yield from _of(argument.arguments[0], like, rows, scan)
    elif isinstance(argument, Call) and argument.function is scalars.only:
        inner, condition = argument.arguments
        assert isinstance(condition, Call)
        yield from _of(inner, like, rows if condition.depth else rows & scan.passing(condition), scan)
        yield from _within(condition, rows, scan)
    elif isinstance(argument, Call):
        yield from _within(argument, rows, scan)
