"""Programs, their operators and their interpreter. These names are what it takes to declare an operator."""

from executors.language import functions, operators  # noqa: F401 (importing declares them)
from executors.language.declaration import (
    Cardinal,
    Cells,
    Number,
    Numeric,
    Ordered,
    Ordinal,
    Pairs,
    Rank,
    Words,
    output,
    row_filter,
    selection,
)
from executors.language.operator import OPERATORS
from executors.tables.column import Column
from executors.tables.rows import Rows
from executors.tables.table import Table
from executors.values.types import Bound, Literal

__all__ = [
    "OPERATORS",
    "Bound",
    "Cardinal",
    "Cells",
    "Column",
    "Literal",
    "Number",
    "Numeric",
    "Ordered",
    "Ordinal",
    "Pairs",
    "Rank",
    "Rows",
    "Table",
    "Words",
    "output",
    "row_filter",
    "selection",
]
