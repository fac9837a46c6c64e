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
