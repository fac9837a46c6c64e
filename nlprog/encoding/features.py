"""What a move looks like, as named values. A stored model knows these names: add to them, but never rename one."""

from collections.abc import Sequence
from enum import IntEnum

from executors.language.operator import Operator
from executors.language.operators.outputs import select
from executors.tables.column import Kind
from executors.tables.rows import Rows
from executors.tables.traits import PLACEHOLDERS
from executors.values.types import Denotation, Literal, Value
from nlprog.linking.question import Span

_NOTHING = PLACEHOLDERS | {None}


class Family(IntEnum):
    """Operators of a family read a column in the same way."""

    FILTER = 0
    ORDERED_FILTER = 1
    SELECTION = 2
    ORDERED_SELECTION = 3
    OUTPUT = 4
    ORDERED_OUTPUT = 5
    CELLS = 6
    """The plain output of a column's cells."""


def family_of(operator: Operator) -> Family:
    if operator is select:
        return Family.CELLS
    is_ordered = bool(operator.columns) and Kind.TEXT not in operator.columns[0]
    return Family[f"ORDERED_{operator.role.name}" if is_ordered else operator.role.name]


class ValueUse(IntEnum):
    """What a filter does with its values."""

    MATCH = 0
    EXCLUDE = 1
    MATCH_EITHER = 2
    COMPARE = 3


def value_use(operator: Operator) -> ValueUse:
    if Literal not in operator.literals:
        return ValueUse.COMPARE
    if operator.negates:
        return ValueUse.EXCLUDE
    return ValueUse.MATCH if len(operator.literals) == 1 else ValueUse.MATCH_EITHER


class Nearness(IntEnum):
    """Where a move's column is named, seen from its value or its cue."""

    NOWHERE = 0
    JUST_BEFORE = 1
    BEFORE = 2
    FAR_BEFORE = 3
    JUST_AFTER = 4
    AFTER = 5
    FAR_AFTER = 6


def nearness(header_tokens: Sequence[int], anchors: Sequence[Span]) -> Nearness:
    distances = [(anchor.start - i, False) for i in header_tokens for anchor in anchors if i < anchor.start]
    distances += [(i - anchor.end + 1, True) for i in header_tokens for anchor in anchors if i >= anchor.end]
    if not distances:
        return Nearness.NOWHERE
    distance, is_after = min(distances)
    if distance <= 2:
        return Nearness.JUST_AFTER if is_after else Nearness.JUST_BEFORE
    if distance <= 4:
        return Nearness.AFTER if is_after else Nearness.BEFORE
    return Nearness.FAR_AFTER if is_after else Nearness.FAR_BEFORE


class RowOutcome(IntEnum):
    """The rows that a filter or selection leaves. "From few" means that it started from two at most."""

    NO_ROWS = 0
    ONE_ROW = 1
    TWO_ROWS = 2
    FEW_ROWS = 3
    """Up to five, and at most half of those before."""
    SOME_ROWS = 4
    MOST_ROWS = 5
    """Over five, and over half of those before."""
    NO_ROWS_FROM_FEW = 6
    ONE_ROW_FROM_FEW = 7
    TWO_ROWS_FROM_FEW = 8
    FEW_ROWS_FROM_FEW = 9
    SOME_ROWS_FROM_FEW = 10
    MOST_ROWS_FROM_FEW = 11
    STILL_NO_ROWS = 12
    THE_SAME_ROW = 13
    THE_SAME_ROWS = 14
    UNUSED = 15
    """It makes these as many as the result outcomes, so that one array holds both."""


_COUNTED_ROWS = (RowOutcome.NO_ROWS, RowOutcome.ONE_ROW, RowOutcome.TWO_ROWS)
_UNCHANGED_ROWS = (RowOutcome.STILL_NO_ROWS, RowOutcome.THE_SAME_ROW, RowOutcome.THE_SAME_ROWS)
_FROM_FEW = {RowOutcome[o.name.removesuffix("_FROM_FEW")]: o for o in RowOutcome if o.name.endswith("_FROM_FEW")}


def row_outcome(before: Rows, after: Rows) -> RowOutcome:
    size, size_before = after.bit_count(), before.bit_count()
    if after == before:
        return _UNCHANGED_ROWS[min(size, 2)]
    if size <= 2:
        outcome = _COUNTED_ROWS[size]
    elif 2 * size > size_before:
        outcome = RowOutcome.MOST_ROWS if size > 5 else RowOutcome.SOME_ROWS
    else:
        outcome = RowOutcome.SOME_ROWS if size > 5 else RowOutcome.FEW_ROWS
    return _FROM_FEW[outcome] if size_before <= 2 else outcome


class ResultOutcome(IntEnum):
    """The different values that an output gives. "Repeated" means that it gives repeats or empty cells too."""

    NOTHING = 0
    ZERO = 1
    ONE = 2
    WHOLE_NUMBER = 3
    FRACTION = 4
    ONE_TEXT = 5
    TWO_VALUES = 6
    MANY_VALUES = 7
    NOTHING_REPEATED = 8
    ZERO_REPEATED = 9
    ONE_REPEATED = 10
    WHOLE_NUMBER_REPEATED = 11
    FRACTION_REPEATED = 12
    ONE_TEXT_REPEATED = 13
    TWO_VALUES_REPEATED = 14
    MANY_VALUES_REPEATED = 15
    NOT_PREVIEWED = TWO_VALUES_REPEATED
    """Released models were trained with one row for both."""


_REPEATED = {ResultOutcome[o.name.removesuffix("_REPEATED")]: o for o in ResultOutcome if o.name.endswith("_REPEATED")}
_SMALL_NUMBERS = {0.0: ResultOutcome.ZERO, 1.0: ResultOutcome.ONE}


def result_outcome(denotation: Denotation) -> ResultOutcome:
    distinct = set(denotation) - _NOTHING
    if len(distinct) == 1:
        outcome = _single_value(*distinct)
    elif len(distinct) == 2:
        outcome = ResultOutcome.TWO_VALUES
    else:
        outcome = ResultOutcome.MANY_VALUES if distinct else ResultOutcome.NOTHING
    return _REPEATED[outcome] if len(denotation) > len(distinct) else outcome


def _single_value(value: Value) -> ResultOutcome:
    if not isinstance(value, float):
        return ResultOutcome.ONE_TEXT
    return _SMALL_NUMBERS.get(value, ResultOutcome.WHOLE_NUMBER) if value.is_integer() else ResultOutcome.FRACTION


class Recency(IntEnum):
    """When a program used a column."""

    NEVER = 0
    EARLIER = 1
    LAST_STEP = 2


class Overlap(IntEnum):
    """How much of one set lies in another."""

    NONE = 0
    SOME = 1
    ALL = 2


def overlap(rows: Rows, others: Rows) -> Overlap:
    if not rows & others:
        return Overlap.NONE
    return Overlap.SOME if rows & ~others else Overlap.ALL


UP_TO_TWO = ("0", "1", "2 or more")
"""An axis that is indexed by a count, capped at two."""
