"""A move: a step bound to a table, with what the question says of it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from executors.language.operator import Operator, Role
from executors.language.program import Step
from executors.tables.column import Column
from executors.tables.parts import Part
from executors.tables.rows import Rows
from executors.tables.table import Table
from executors.values.types import Bound, Literal
from nlprog.linking.links import LinkKind
from nlprog.linking.question import Span
from nlprog.search.grammar import Grammar

NO_COLUMN = -1


class Move(NamedTuple):
    step: Step
    operator: Operator
    role: Role
    arguments: tuple[Any, ...]
    column: int = NO_COLUMN
    """The table's column that the step reads, whole or in part."""
    part: Part | None = None
    other_column: int = NO_COLUMN
    spans: tuple[Span, ...] = ()
    """Where the step's literals stand in the question."""
    span_bits: int = 0
    link_kind: LinkKind | None = None
    passing: Rows | None = None
    """The rows that a filter lets through."""

    def run(self, rows: Rows) -> Any:
        """The next rows, or an output's denotation."""
        return self.operator.function(rows, *self.arguments) if self.passing is None else rows & self.passing

    @property
    def compares(self) -> bool:
        """Whether it is a filter by size or date, and not by likeness."""
        return Bound in self.operator.literals


class Place(NamedTuple):
    """A column, or a part of one."""

    position: int
    part: Part | None
    column: Column


def make_move(
    operator: Operator,
    table: Table,
    places: Sequence[Place] = (),
    literals: tuple[Literal, ...] = (),
    spans: tuple[Span, ...] = (),
    link_kind: LinkKind | None = None,
) -> Move:
    step, role = Step(operator.name, tuple(place.column.name for place in places), literals), operator.role
    arguments = (*(tuple(place.column for place in places) or (table,)), *literals)
    column, part = places[0][:2] if places else (NO_COLUMN, None)
    other = places[1].position if len(places) > 1 else NO_COLUMN
    bits = spans[0].bits | spans[-1].bits if spans and role is not Role.OUTPUT else 0
    passing = operator.function(*arguments) if role is Role.FILTER else None
    return Move(step, operator, role, arguments, column, part, other, spans, bits, link_kind, passing)


def try_selection(move: Move, rows: Rows, table: Table, grammar: Grammar) -> Rows | None:
    """The rows after a selection, or None where it is not legal: it must make sense, and change something."""
    operator = move.operator
    if rows.bit_count() < operator.min_rows or (operator.starts_from and not operator.starts_from(rows, table)):
        return None
    after: Rows = move.run(rows)
    return None if after == rows and not (grammar.keep_ties and operator.picks_extreme) else after


def can_output(move: Move, size: int, grammar: Grammar) -> bool:
    """Whether an output makes sense on so many rows. Counting always does, so every route can end."""
    return grammar.plain_select or size >= move.operator.min_rows
