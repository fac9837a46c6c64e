"""The rows that a query returned, as the interpreter would give them."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from executors.language.arithmetic import is_exact
from executors.language.clauses import Place, is_total
from executors.language.expression import Call
from executors.language.frames import Frame, Grouped
from executors.language.interpreter import advance_place, bind, first_place, needs_frames
from executors.language.operator import Gives
from executors.language.operators.outputs import select
from executors.language.program import Program, Step
from executors.tables.column import Column, Kind
from executors.tables.table import Table
from executors.values.numbers import as_number, denoise
from executors.values.typed import Type, type_of, value_text
from executors.values.types import Denotation, Duration, Relation, Value


def denotation_of(program: Program, table: Table, rows: Iterable[Sequence[Any]]) -> Denotation:
    """For a program's SQL in any dialect."""
    output = program.steps[-1]
    if output.operator.gives is Gives.RELATION:
        return _relation(output, _last_frame(program, table), rows)
    frame = _last_frame(program, table) if needs_frames(program, table) else table
    columns = bind(output, frame)[: len(output.columns)]
    is_time = (output.operator.keeps_unit or output.operator is select) and columns[0].is_clock
    has_noise = output.operator.gives in (Gives.NUMBER, Gives.PAIRS) and not output.operator.exact

    def value(row: Sequence[Any]) -> Value:
        if len(row) == 2:
            return _cell(row[0], columns[:1], has_noise=False), _cell(row[1], columns[-1:], has_noise=True)
        first = _cell(row[0], columns[-1:] if has_noise else columns[:1], has_noise=has_noise)
        return Duration(first) if is_time and isinstance(first, float) else first

    return tuple(map(value, rows))


def _last_frame(program: Program, table: Table) -> Frame:
    """It has the right columns, though not the right rows."""
    frame = first_place(table).frame
    for step in program.steps[:-1]:
        if step.name in ("start", "group", "sort"):
            frame = advance_place(step, Place(frame, 0)).frame
    return frame


def _relation(output: Step, frame: Frame, rows: Iterable[Sequence[Any]]) -> Relation:
    shown = output.operands or frame.whole_row
    frame = Grouped(frame, 0, ()) if is_total(frame, output.operands) else frame
    columns = list(map(frame.column, shown))

    def cell(value: Any, column: Column, *, is_computed: bool) -> Any:
        found = _cell(value, [column], has_noise=is_computed and column.places is None)
        return Duration(found) if found is not None and column.is_clock and column.kind is Kind.NUMBER else found

    relation = Relation(
        tuple(
            cell(value, column, is_computed=isinstance(expression, Call))
            for value, column, expression in zip(row, columns, shown, strict=True)
        )
        for row in rows
    )
    relation.headers = tuple(map(str, shown))
    return relation


def _cell(value: Any, columns: Sequence[Column], *, has_noise: bool) -> Any:
    if value is None or type_of(value) is not Type.NUMBER:
        return None if value is None else value_text(value)
    if isinstance(value, float) or not is_exact(*columns):
        return denoise(float(value)) if has_noise else float(value)
    return as_number(Decimal(value))
