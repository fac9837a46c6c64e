"""The named, typed columns of a program's result."""

from collections.abc import Sequence
from typing import Any

from executors.language.expression import Argument, Call, Expression
from executors.language.frames import Frame, Scan
from executors.language.operator import Gives
from executors.language.operators import groups, outputs
from executors.language.program import Program, Step
from executors.tables.column import Column, Kind
from executors.tables.database import Database
from executors.tables.rows import Rows
from executors.tables.table import Table, unique_names
from executors.tables.traits import Traits
from executors.values.printing import render
from executors.values.types import Denotation
from nlprog.answering.outputs.names import column_names, name_of
from nlprog.answering.outputs.result_column import ResultColumn, ValueType
from nlprog.answering.outputs.typed_values import typed_values

__all__ = ["ResultColumn", "result_columns"]

_AGGREGATES = {groups.count_by.name: "count", groups.sum_by.name: "sum", groups.average_by.name: "average"}
_AGGREGATES |= {name: name for name in ("count", outputs.count_distinct.name, "sum", "average", "min", "max")}
"""The aggregate that each of these outputs gives. The other outputs' figures are named below."""
_FIGURES = {
    groups.count_range.name: "range of counts of {0}",
    "percent": "percent of rows",
    "range": "range of {0}",
    "ratio": "highest {0} per lowest",
    "share": "percent of total {0}",
    "combined": "total {0} plus {1}",
    "difference": "gap between {0} and {1}",
}


def result_columns(program: Program, table: Table, denotation: Denotation) -> list[ResultColumn]:
    """Their rows are those of `answer_items(denotation)`. The program is not run: `table` gives only the types."""
    database, first, output = Database.of(table), program.steps[0], program.steps[-1]
    scan = Scan.of(database, str(first.arguments[0]) if first.name == "start" else next(iter(database.tables)))
    groupings = [step.operands for step in program.steps if step.name == "group"]
    keys = groupings[-1] if groupings else ()
    if output.operator.gives is Gives.RELATION:
        shown = output.operands or (keys if groupings else scan.whole_row)
        return _columns(shown, keys, denotation, scan)
    values = list({render(value): value for value in denotation if value is not None}.values())
    if output.operator.gives is Gives.CELLS:
        return _columns(output.operands[:1], keys, [(value,) for value in values], scan)
    if output.operator.gives is Gives.PAIRS:
        return _pairs(output, values, scan)
    if output.operator.gives is Gives.NUMBER:
        return [_figures(output, output.operands, values, scan)]
    return [ResultColumn("answer", ValueType.TEXT, list(map(render, values)))]


class _Schema(Frame):
    """A frame without rows, on which the language's own functions show what kind of column an expression gives."""

    def __init__(self, scan: Scan) -> None:
        super().__init__(scan.database, 0)
        self._scan = scan

    def passing(self, condition: Call) -> Rows:
        return 0

    def _named(self, name: str) -> Column:
        path, own_name = self.database.resolve(self._scan.name, name)
        source = self.database.table(path[-1].parent if path else self._scan.name).column(own_name)
        traits = source.traits
        if not traits and source.kind is Kind.NUMBER:
            traits = Traits(places=0 if all(key is None or key.is_integer() for key in source.keys) else None)
        return _empty(source.kind, (traits or Traits())._replace(is_clock=source.is_clock))

    def _aggregate(self, call: Call) -> Column:
        arguments = self.bind(call)
        column: Column = call.function.run([], *arguments)
        # The latest of some times of day is a time of day, and not a duration.
        return _empty(column.kind, arguments[0].traits) if call.name in ("min", "max") else column


def _empty(kind: Kind, traits: Traits | None) -> Column:
    return Column("", [], 0, kind).with_keys([], traits)


def _columns(shown: Sequence[Expression], keys: Sequence[Argument], rows: Any, scan: Scan) -> list[ResultColumn]:
    schema = _Schema(scan)
    return [
        ResultColumn(name, *typed_values([row[i] for row in rows], schema.column(expression)), expression in keys)
        for i, (name, expression) in enumerate(zip(column_names(shown, scan), shown, strict=True))
    ]


def _pairs(output: Step, pairs: list[Any], scan: Scan) -> list[ResultColumn]:
    (key,) = _columns(output.operands[:1], output.operands[:1], pairs, scan)
    figures = _figures(output, output.operands[1:], [pair[1] for pair in pairs], scan)
    return [key, ResultColumn(unique_names([key.name, figures.name])[1], figures.type, figures.values)]


def _figures(output: Step, operands: Sequence[Expression], values: list[Any], scan: Scan) -> ResultColumn:
    """`operands` are the columns from which the output works out its figures."""
    operator, schema = output.operator, _Schema(scan)
    if output.name in _AGGREGATES:
        aggregate = Call(_AGGREGATES[output.name], tuple(operands))
        return ResultColumn(name_of(aggregate, scan), *typed_values(values, schema.column(aggregate)))
    places = [schema.column(operand).places for operand in operands] if operator.keeps_unit else [None]
    exact = None if None in places else max(filter(None, places), default=0)
    source = _empty(Kind.NUMBER, Traits(places=0 if operator.counts else exact))
    words = _FIGURES.get(output.name) or operator.header or output.name.replace("_", " ")
    name = words.format(*(name_of(operand, scan) for operand in output.operands))
    return ResultColumn(name, *typed_values(values, source))
