"""Refusing a program that would add or order cells which were not understood."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from executors.errors import InputError
from executors.files.sheet import quoted
from executors.language.interpreter import advance
from executors.language.operator import Gives, Role
from executors.language.program import Program, Step
from executors.tables.column import Column, Kind
from executors.tables.parts import Part
from executors.tables.rows import Rows
from executors.tables.table import Table
from executors.values.amounts import read_amount
from executors.values.prose.dates import find_dates
from executors.values.text import words
from executors.values.types import Literal
from nlprog.support.caches import table_cache

_TEXT_PARTS = (Part.FIRST, Part.LAST, Part.ITEMS)
_ABOUT_TIME = re.compile(
    r"^\W*when\b|\b(?:(?:19|20)\d\d|wh(?:at|ich) (?:date|day|month|year)|(?:by|per|each) (?:month|year))\b", re.I
)


def check_understood(program: Program, table: Table) -> None:
    for step, rows in _rows_read(program, table):
        for name, kinds in zip(step.columns, step.kinds, strict=True):
            column, part = table.origin(name)
            if column.traits and (part not in _TEXT_PARTS if part else Kind.TEXT not in kinds):
                check_cells(step, column, part, rows)
            if part in (Part.YEARS, Part.DAYS):
                check_cells(step, table.columns[table.columns.index(column) - 1], part, rows)


def check_day_counts(question: str, used: Sequence[Column], table: Table) -> None:
    """Numbers such as 45306 may be dates. Only a question that needs them to be is refused."""
    doubtful = [column for column in table.columns if column.traits and column.traits.may_be_days]
    clues = [
        match[0] for match in (*find_dates(question), *_ABOUT_TIME.finditer(question)) if match[0].lower() != "may"
    ]
    if not doubtful or not clues:
        return
    explained = {word for column in table.columns for word in words(column.name)}
    has_dates = any(column.kind is Kind.DATE or _has_years(column) for column in used)
    if not has_dates and not all(explained.issuperset(words(clue)) for clue in clues):
        for column in doubtful:
            if column in used or not set(words(column.name)).isdisjoint(words(question)):
                (cell,) = column.cells_at(_first(column.by_key.keyed))
                problem = f"{column.name} holds numbers such as {cell}, which may stand for days"
                raise InputError(f"{problem}; format them as dates")


@table_cache(1 << 6)
def with_guesses(table: Table) -> Table:
    """The table that the policy sees: a cell that was not understood has its first number or date.

    The policy then writes the program that the question means, which is refused by name, and not some other one.
    """
    if not any(column.unread for column in table.columns):
        return table
    return Table.of_columns(map(_guessed, table.columns))


def _guessed(column: Column) -> Column:
    if not column.unread:
        return column
    guesses = Column(column.name, column.cells, column.body, column.kind).keys
    return column.with_keys(
        [guess if key is None else key for key, guess in zip(column.keys, guesses, strict=True)], column.traits
    )


def _rows_read(program: Program, table: Table) -> Iterator[tuple[Step, Rows]]:
    """Filters commute, so each need only make sense on the rows that the filters beside it leave."""
    rows = table.body
    for i, step in enumerate(program.steps):
        if step.operator.role is Role.FILTER:
            yield step, _after_later_filters(step, program.steps[i + 1 :], rows, table)
        else:
            yield step, table.body if step.operator.reads_every_row or step.operator.starts_from else rows
        if step.operator.role is not Role.OUTPUT:
            rows = advance(step, rows, table)


def _after_later_filters(step: Step, later: Sequence[Step], rows: Rows, table: Table) -> Rows:
    for other in takewhile(lambda other: other.operator.role is Role.FILTER, later):
        if other.columns != step.columns:
            rows = advance(other, rows, table)
    return rows


def check_cells(step: Step, column: Column, part: Part | None, rows: Rows) -> None:
    traits, operator, unread = column.traits, step.operator, rows & column.unread
    if not traits:
        return
    is_lookup = Literal in operator.literals
    if is_lookup and unread and column.kind is not Kind.DATE:  # It matters only if such a cell might be the one.
        guessed = _guessed(column.subset(unread))
        unread = unread if any(guessed.matching(literal) for literal in step.literals) else 0
    if unread:
        noun = "date" if column.kind is Kind.DATE else "number"
        cell, others = column.cells_at(_first(unread))[0], unread.bit_count() - 1
        more = f", and {others:,} more such" if others else ""
        raise InputError(
            f"{column.name} has {quoted(cell)}{more}, which is not a {noun} that can be read like the rest"
        )
    if traits.doubt and part is not Part.MONTH:
        raise InputError(f"in {column.name}, {traits.doubt}")
    adds = operator.role is Role.OUTPUT and not operator.exact and not (part and part is not Part.NUMBER)
    gives_sum = adds and operator.gives is not Gives.CELLS and not operator.needs_two_figures
    if gives_sum and traits.is_code and rows & column.by_key.keyed:
        cell = column.cells_at(_first(rows & column.by_key.keyed))[0]
        raise InputError(f"{column.name} holds codes such as {quoted(cell)}, which cannot be added")
    if traits.has_ranges and not part and not is_lookup:
        _check_ranges(step, column, rows)


def _check_ranges(step: Step, column: Column, rows: Rows) -> None:
    """A range has no sum. It has a place in the order, unless another number falls within it."""
    keys = dict(zip(column.cells_at(rows & column.by_key.keyed), column.keys_at(rows), strict=True))
    mark = column.traits.decimal_mark if column.traits else "."
    rivals: list[Any] = list(step.literals if step.operator.role is Role.FILTER else set(keys.values()))
    rivals.sort()
    for cell, key in keys.items():
        amount = read_amount(cell, mark)
        if not amount or not amount.limits or amount.limits[0] == amount.limits[1]:
            continue
        scale = key / float(amount.terms[0][0]) if amount.terms[0][0] else 1.0
        low, high = (limit * scale for limit in amount.limits)
        is_crossed = bisect_right(rivals, low) < bisect_left(rivals, high)
        if is_crossed or step.operator.role is Role.OUTPUT:
            raise InputError(f"{column.name} has {quoted(cell)}, which is a range and not one number")


def _has_years(column: Column) -> bool:
    return column.kind is not Kind.DATE and bool(column.rows_holding(r"\b(19|20)\d\d\b"))


def _first(rows: Rows) -> Rows:
    return rows & -rows
