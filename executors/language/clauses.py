"""Clauses: the steps that choose a table, change the frame, or give a relation. They take any expressions."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from executors.errors import ProgramError
from executors.language.declaration import Cardinal
from executors.language.expression import (
    Call,
    Expression,
    Form,
    Function,
    Unevaluated,
    UnevaluatedCondition,
    depth_of,
    describe,
    function,
)
from executors.language.frames import Frame, Grouped, Scan, Sorted
from executors.language.operator import CLAUSES, Gives, Operator, Role
from executors.tables.column import Column
from executors.tables.derived import in_order, order_of, printable
from executors.tables.rows import Rows, bitset, pick
from executors.values.types import Relation

SIGNATURES: dict[str, Function] = {}
"""Each clause's parameters, as a `Function` describes them."""


class Place(NamedTuple):
    """Where a program is: some rows of a frame."""

    frame: Frame
    rows: Rows

    @classmethod
    def whole(cls, frame: Frame) -> "Place":
        return cls(frame, frame.body)


def _clause(words: str, gives: Gives = Gives.ROWS) -> Callable[[Callable[..., Any]], Operator]:
    def declare(run: Callable[..., Any]) -> Operator:
        signature = describe(run, Form.SCALAR, words)
        role = Role.SELECTION if gives is Gives.ROWS else Role.OUTPUT
        name = signature.name
        SIGNATURES[name] = signature
        CLAUSES[name] = Operator(name=name, role=role, function=run, columns=(), literals=(), gives=gives, words=words)
        return CLAUSES[name]

    return declare


@function(Form.SCALAR, "{0}, highest first")
def down(column: Column) -> Column:
    """A key of `sort` that descends. It goes nowhere else."""
    raise ProgramError("down goes only directly inside sort")


@_clause("take {0:name}")
def start(place: Place, table: str) -> Place:
    """All the rows of a table. It comes first, and says what a row is."""
    return Place.whole(Scan.of(place.frame.database, table))


@_clause("keep the rows where {0}")
def where(place: Place, condition: UnevaluatedCondition) -> Place:
    """The rows that meet a condition."""
    return Place(place.frame, place.rows & place.frame.passing(condition))


@_clause("group the rows{more: by | and }")
def group(place: Place, *keys: Unevaluated) -> Place:
    """A row for each combination of the keys' values, empty ones included. Later steps act on these groups."""
    return Place.whole(Grouped(*place, keys))


@_clause("sort by {0}{more:, and then by |, and then by }")
def sort(place: Place, first: Unevaluated, *others: Unevaluated) -> Place:
    """The rows in order: upwards by each key in turn, or downwards for down(key). Empty cells come last."""
    return Place.whole(Sorted(*place, list(map(direction_of, (first, *others)))))


@_clause("keep the {1:rows} with the highest {0}{more: for each | and }")
def top_per(place: Place, column: Unevaluated, n: Cardinal, *keys: Unevaluated) -> Place:
    """For each combination of the keys, the n rows with the largest values, and any that tie with the last of them."""
    return _leaders(place, column, int(n), keys, descends=True)


@_clause("keep the {1:rows} with the lowest {0}{more: for each | and }")
def bottom_per(place: Place, column: Unevaluated, n: Cardinal, *keys: Unevaluated) -> Place:
    """The same, with the smallest values."""
    return _leaders(place, column, int(n), keys, descends=False)


@_clause("give {more:|, /the whole rows}", Gives.RELATION)
def show(place: Place, *columns: Unevaluated) -> Relation:
    """These columns, or with none the whole rows. Aggregates of rows that are not in groups give one row."""
    frame, rows = place
    if is_total(frame, columns):
        frame, rows = Place.whole(Grouped(frame, rows, ()))
    shown = columns or frame.whole_row
    if not shown:
        raise ProgramError("show needs a column here")
    values = [printable(frame.column(expression)) for expression in shown]
    relation = Relation(zip(*(pick(column, rows) for column in values), strict=True))
    relation.headers = tuple(map(str, shown))
    if isinstance(frame, Sorted):
        relation.ranks, relation.all_tie = tuple(pick(frame.ranks, rows)), frame.ranks[:1] == frame.ranks[-1:]
        if rows and not rows & (rows + 1):  # The first rows, as a limit leaves them.
            tied = (i for i in range(len(relation), frame.size) if frame.ranks[i] == relation.ranks[-1])
            relation.spare = tuple(tuple(column[i] for column in values) for i in tied)
    return relation


@_clause("give, without repeats, {more:|, /the whole rows}", Gives.RELATION)
def show_distinct(place: Place, *columns: Unevaluated) -> Relation:
    """The same, with each row only where it first stands."""
    whole: Relation = show(place, *columns)
    ranks = dict(reversed(list(zip(whole, whole.ranks or (), strict=False))))
    relation = Relation(dict.fromkeys(whole))
    relation.headers, relation.spare, relation.all_tie = whole.headers, whole.spare, whole.all_tie
    relation.ranks = None if whole.ranks is None else tuple(map(ranks.__getitem__, relation))
    return relation


def is_total(frame: Frame, columns: Sequence[Expression]) -> bool:
    """Whether the columns aggregate the frame's own rows, and so make one row of them."""
    return max(map(depth_of, columns), default=0) > frame.depth


def direction_of(key: Expression) -> tuple[Expression, bool]:
    """A key of `sort` as its expression, and whether it descends."""
    if isinstance(key, Call) and key.function is down:
        return key.arguments[0], True  # type: ignore[return-value]
    return key, False


def _leaders(place: Place, column: Expression, n: int, keys: Sequence[Expression], *, descends: bool) -> Place:
    frame, measure = place.frame, place.frame.column(column)
    order, kept = order_of(measure), list[int]()
    for members in Grouped(*place, keys).groups:
        ranked = [i for i in in_order(list(members), [(measure, descends)]) if order[i] is not None]
        kept += [i for rank, i in enumerate(ranked) if rank < n or order[i] == order[ranked[n - 1]]]
    return Place(frame, bitset(kept, frame.size))
