"""Which programs a dataset allows."""

from dataclasses import dataclass

from executors.operators import OPERATORS


@dataclass(frozen=True, kw_only=True)
class Grammar:
    operators: frozenset[str] = frozenset(OPERATORS)
    max_row_steps: int = 3
    plain_select: bool = False
    """Programs are single SELECT statements that spell the question out: cells are matched and returned whole, each
    column is used once, and conditions and aggregates count even where they change nothing."""
    bind_numbers: bool = False
    """A number before a header, as in "50 units", is not compared with columns that the question does not name."""
