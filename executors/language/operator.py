"""What nlprog knows about an operator."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import Any

from executors.errors import ProgramError
from executors.tables.column import Kind
from executors.tables.parts import Part
from executors.tables.rows import Rows
from executors.tables.table import Table


class Role(IntEnum):
    FILTER = 0
    """(column, *literals) -> the rows that pass. The step keeps those among the current rows."""
    SELECTION = 1
    """(rows, *columns or the table, *literals) -> rows."""
    OUTPUT = 2
    """(rows, *columns or the table, *literals) -> the denotation. It ends the program."""


class Gives(Enum):
    ROWS = auto()
    CELLS = auto()
    """Values of the first column."""
    NUMBER = auto()
    WORDS = auto()
    """Headers, or the step's own literals."""
    PAIRS = auto()
    RELATION = auto()


@dataclass(frozen=True, eq=False, slots=True, kw_only=True)
class Operator:
    """The fields up to `gives` are read off its function. The rest are the keywords of its decorator."""

    name: str
    role: Role
    function: Callable[..., Any]
    columns: tuple[frozenset[Kind], ...]
    """The kinds that each of its columns may have."""
    literals: tuple[Any, ...]
    """The type of each literal that it takes."""
    gives: Gives

    words: str
    """The step in plain words. {0} and {1} stand for its columns, then its literals."""
    header: str = ""
    """The header of a grouped result's figures, such as "total {1}"."""

    cues: str = ""
    """Words of a question that suggest it, with spaces between. The search tries it only on cue, if it has any.
    "-est" and "-s" stand for endings, and "^is" for a question that starts with "is"."""
    cued_by_header: bool = False
    """Whether the search also tries it on any column that the question names."""

    min_rows: int = 2
    """The fewest rows on which it is offered: 0, 1 or 2. Filters are offered on any."""
    starts_from: Callable[[Rows, Table], bool] | None = None
    """For a selection: a further test of the rows on which it is offered."""
    suits: Callable[[Any], bool] | None = None
    """Whether it is worth offering on a column or, if it takes none, on a table."""
    parts: Collection[Part] = ()
    """The parts of cells on which it is offered, besides whole columns."""
    previewed: bool = True
    """Whether the policy sees an output's result before choosing it. Some say too little to be worth computing."""

    negates: bool = False
    """Whether a filter keeps the rows that do not match."""
    tests_cells: bool = False
    """Whether a selection judges each row by its own cell, as a filter does."""
    picks_extreme: bool = False
    """Whether a selection keeps the rows with the highest or the lowest value, which may be all of them."""
    counts: bool = False
    """Whether an output's figures are counts."""
    keeps_unit: bool = False
    """Whether an output's number is in its column's unit, so that a sum of times prints as a time."""
    exact: bool = False
    """Whether an output's number is one of its column's own, and so is never rounded."""
    reads_every_row: bool = False
    """Whether it reads its column beyond the current rows."""
    needs_two_figures: bool = False
    """Whether its result would mislead if only one of its rows had a number."""

    @property
    def is_built_in(self) -> bool:
        return self.function.__module__.startswith("executors.")

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def __repr__(self) -> str:
        return f"<operator {self.name}>"

    def __reduce__(self) -> tuple[Callable[[str], "Operator"], tuple[str]]:
        """Another process gets its own declaration of the same name."""
        return find_operator, (self.name,)


OPERATORS: dict[str, Operator] = {}
"""Every declared operator. Their order means nothing to a stored model."""
CLAUSES: dict[str, Operator] = {}
"""The steps of relational programs that are not operators on one set of rows."""


def find_operator(name: str) -> Operator:
    if not (operator := OPERATORS.get(name) or CLAUSES.get(name)):
        raise ProgramError(f"unknown operator {name!r}")
    return operator
