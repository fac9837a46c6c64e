"""Which programs a dataset allows, and the moves that they are made of."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any

from executors.operators import OPERATORS, Role
from executors.program import Step
from executors.rows import Rows
from executors.table import Column, Table
from nlprog.search.linking import Link, LinkKind

NO_COLUMN = -1
_MAX_PAIRS = 12


@dataclass(frozen=True, kw_only=True)
class Grammar:
    operators: frozenset[str] = frozenset(OPERATORS)
    max_row_steps: int = 3
    plain_select: bool = False
    """Programs are single SELECT statements that spell the question out: text matches whole cells, each column is used
    once, and conditions and aggregates count even where they change nothing."""


@dataclass(frozen=True, slots=True, eq=False)
class Move:
    """A step bound to a table, and to the question spans that its values come from."""

    step: Step
    role: Role
    target: Column | Table
    column: int
    links: tuple[Link, ...] = ()
    span_bits: int = 0
    passing: Rows = 0
    """The rows that a filter lets through."""

    def run(self, rows: Rows) -> Any:
        """The next rows, or an output's denotation."""
        return rows & self.passing if self.links else self.step.operator.function(rows, self.target)


@lru_cache(maxsize=1 << 15)
def table_moves(table: Table, grammar: Grammar) -> list[Move]:
    """The selections and outputs, which need no question. Questions on one table share the list."""
    moves = []
    for name, operator in OPERATORS.items():
        if name not in grammar.operators or operator.role is Role.FILTER or (name == "total_row" and not table.total):
            continue
        if not operator.kinds:
            moves.append(Move(Step(name), operator.role, table, NO_COLUMN))
        for position, column in enumerate(table.columns):
            if column.kind in operator.kinds and (name not in ("blank", "filled") or column.blanks):
                moves.append(Move(Step(name, column.name), operator.role, column, position))
    return moves


def filter_moves(links: list[Link], table: Table, grammar: Grammar) -> Iterator[Move]:
    """Every filter that the links can fill, whether or not any row passes it."""
    singles = [(link,) for link in links]
    matching = sorted((link for link in links if link.rows), key=lambda link: link.kind)
    pairs = [
        tuple(sorted((one, other), key=lambda link: link.span))
        for one, other in combinations(matching, 2)
        if one.column == other.column and one.rows != other.rows and not one.span.bits & other.span.bits
    ]
    for name, operator in OPERATORS.items():
        if name not in grammar.operators or operator.role is not Role.FILTER:
            continue
        for chosen in singles if len(operator.literals) == 1 else pairs[:_MAX_PAIRS]:
            lead = chosen[0]
            if isinstance(lead.literal, operator.literals[0]) and (name == "equals" or lead.kind != LinkKind.UNKNOWN):
                column = table.columns[lead.column]
                literals = tuple(link.literal for link in chosen)
                passing = operator.function(column, *literals)
                bits = lead.span.bits | chosen[-1].span.bits
                yield Move(Step(name, column.name, literals), Role.FILTER, column, lead.column, chosen, bits, passing)
