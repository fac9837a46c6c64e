"""Whether the rows that an engine gave for a program's printed SQL are the program's result."""

import datetime
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Any

from executors.language.interpreter import interpret
from executors.language.operators.outputs import select
from executors.language.program import Program, Step
from executors.sql.answers import as_printed
from executors.sql.results import denotation_of
from executors.tables.table import Table
from executors.values.numbers import denoise
from executors.values.types import Denotation, Relation


class Expected:
    """What the interpreter says that `to_sql(program, table, as_answer=True)` gives."""

    def __init__(self, program: Program, table: Table) -> None:
        self._table, self.result = table, interpret(program, table)
        self._program = program
        if program.steps[-1].operator is select:  # Only a relation knows which of its rows tie.
            *steps, output = as_printed(program, table).steps
            self._program = Program(
                (*steps, Step.of("show", *output.operands) if output.operator is select else output)
            )
        self._rows = self.result if self._program is program else interpret(self._program, table)

    @property
    def size(self) -> int:
        return len(self._rows)

    def confirmed_by(self, rows: Sequence[Sequence[Any]]) -> Denotation | None:
        """The result, or None for other rows. The engine settles ties; digits and spellings are the table's."""
        found = denotation_of(self._program, self._table, [list(map(_without_zone, row)) for row in rows])
        if not isinstance(self._rows, Relation):
            is_same = set(map(_key, found)) - {None} == set(map(_key, self._rows)) - {None}
            return self.result if is_same else None
        ordered = _in_order_of(found, self._rows)
        if ordered is None or isinstance(self.result, Relation):
            return ordered
        return tuple(cell for (cell,) in ordered) if ordered.ranks else self.result


def _in_order_of(found: Denotation, expected: Relation) -> Relation | None:
    if len(found) != len(expected):
        return None
    ranks = expected.ranks or (0,) * len(expected)
    unused: dict[object, deque[Any]] = defaultdict(deque)
    for rank, row in (*zip(ranks, expected, strict=True), *((ranks[-1], row) for row in expected.spare)):
        unused[rank, _key(row)].append(row)
    rows = []
    for rank, row in zip(ranks, found, strict=True):
        if not (same := unused[rank, _key(row)]):
            return None
        rows.append(same.popleft())
    relation = Relation(rows)
    relation.headers, relation.ranks, relation.all_tie = expected.headers, expected.ranks, expected.all_tie
    relation.spare = tuple(row for rest in unused.values() for row in rest)
    return relation


def _key(value: Any) -> Any:
    """Without a float's last digits, a fixed width's padding, or the time of midnight."""
    if isinstance(value, tuple):
        return tuple(map(_key, value))
    if isinstance(value, float):
        return value if value.is_integer() else float(f"{denoise(value):.10g}")
    return (value.strip().removesuffix(" 00:00:00") or None) if isinstance(value, str) else value


def _without_zone(value: Any) -> Any:
    return value.replace(tzinfo=None) if isinstance(value, datetime.datetime) else value
