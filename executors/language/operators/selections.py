"""Selections: from a set of rows to another, by order, rank or likeness."""

import re

from executors.language.declaration import Cardinal, Ordered, Ordinal, Rank, selection
from executors.language.operators.shared import EXTREME, MEASURES, RANKED, SEQUENCE, SUPERLATIVE, some_rows
from executors.tables.column import Column
from executors.tables.parts import Part
from executors.tables.rows import Rows, pick
from executors.tables.table import Table


def _has_blanks(column: Column) -> bool:
    return bool(column.blanks)


@selection(
    words="keep the rows where {0} is blank",
    cues="no not t without never blank missing empty unknown lack only",
    min_rows=1,
    suits=_has_blanks,
    tests_cells=True,
)
def blank(rows: Rows, column: Column) -> Rows:
    """Rows whose cell is empty, or a placeholder such as a dash."""
    return rows & column.blanks


@selection(
    words="keep the rows where {0} is not blank",
    cues="have has had with listed any least total",
    min_rows=1,
    suits=_has_blanks,
    tests_cells=True,
)
def filled(rows: Rows, column: Column) -> Rows:
    """Rows whose cell is not blank."""
    return rows & ~column.blanks


@selection(
    words="keep the rows with the highest {0}",
    cues=f"{SUPERLATIVE} only",
    parts=(*MEASURES, Part.ITEMS),
    picks_extreme=True,
)
def argmax(rows: Rows, column: Ordered) -> Rows:
    """Rows holding the largest value. Ties all stay; empty cells never win."""
    keys = column.keys_at(rows)
    return rows & column.by_key[max(keys)] if keys else 0


@selection(words="keep the rows with the lowest {0}", cues=f"{SUPERLATIVE} only no", parts=MEASURES, picks_extreme=True)
def argmin(rows: Rows, column: Ordered) -> Rows:
    """Rows holding the smallest value."""
    keys = column.keys_at(rows)
    return rows & column.by_key[min(keys)] if keys else 0


@selection(
    words="keep the first row",
    cues="first 1st top earliest oldest start started begin began opening debut original initial win won "
    "winner next after before highest best second or recent name one",
)
def first(rows: Rows, table: Table) -> Rows:
    """The top row."""
    return rows & -rows


@selection(
    words="keep the last row",
    cues="last latest final bottom recent recently end ended newest previous before prior lowest least worst "
    "or name other",
)
def last(rows: Rows, table: Table) -> Rows:
    """The bottom row."""
    return 1 << rows.bit_length() >> 1


@selection(words="go to the next row", cues=SEQUENCE, min_rows=1, starts_from=some_rows)
def next_(rows: Rows, table: Table) -> Rows:
    """The table's row just after each row."""
    return rows << 1 & table.body


@selection(words="go to the previous row", cues=SEQUENCE, min_rows=1, starts_from=some_rows)
def previous(rows: Rows, table: Table) -> Rows:
    """The table's row just before each row."""
    return rows >> 1 & table.body


@selection(words="go to all the rows above", cues=f"{SEQUENCE} better", min_rows=1, starts_from=some_rows)
def above(rows: Rows, table: Table) -> Rows:
    """The table's rows before all of these."""
    return table.body & (rows & -rows) - 1 if rows else 0


@selection(words="go to all the rows below", cues=f"{SEQUENCE} worse", min_rows=1, starts_from=some_rows)
def below(rows: Rows, table: Table) -> Rows:
    """The table's rows after all of these."""
    return table.body & -(1 << rows.bit_length()) if rows else 0


@selection(
    words="go to the other rows with the same {0}",
    cues="same equal tie tied also share shared as other besides match like another identical along",
    min_rows=1,
    starts_from=some_rows,
)
def same_as(rows: Rows, column: Column) -> Rows:
    """The table's other rows that share a value with one of these."""
    return column.by_value.any_of(set(column.values_at(rows))) & column.body & ~rows


@selection(
    words="go to the rows with a higher {0}",
    cues="than after above over later exceed",
    min_rows=1,
    starts_from=some_rows,
    reads_every_row=True,
)
def more_than(rows: Rows, column: Ordered) -> Rows:
    """The table's rows with a larger value than all of these."""
    keys = column.keys_at(rows)
    return column.by_key.above(max(keys)) & column.body if keys else 0


@selection(
    words="go to the rows with a lower {0}",
    cues="than before below under earlier prior",
    min_rows=1,
    starts_from=some_rows,
    reads_every_row=True,
)
def less_than(rows: Rows, column: Ordered) -> Rows:
    """The table's rows with a smaller value than all of these."""
    keys = column.keys_at(rows)
    return column.by_key.below(min(keys)) & column.body if keys else 0


@selection(
    words="go to the total row",
    cues="total all overall combined altogether career",
    min_rows=0,
    starts_from=lambda rows, table: rows == table.body,
    suits=lambda table: bool(table.total),
)
def total_row(rows: Rows, table: Table) -> Rows:
    """The table's total rows, which no other operator reaches."""
    return table.total


@selection(words="keep the {1:rows} with the highest {0}", cues=RANKED)
def top(rows: Rows, column: Ordered, n: Cardinal) -> Rows:
    """The n rows with the largest values, and any that tie with the last of them."""
    keys = sorted(column.keys_at(rows))[-int(n) :]
    return rows & column.by_key.above(keys[0], inclusive=True) if keys else 0


@selection(words="keep the {1:rows} with the lowest {0}", cues=RANKED)
def bottom(rows: Rows, column: Ordered, n: Cardinal) -> Rows:
    """The n rows with the smallest values, and any that tie with the last of them."""
    keys = sorted(column.keys_at(rows))[: int(n)]
    return rows & column.by_key.below(keys[-1], inclusive=True) if keys else 0


@selection(words="keep the rows in place {1} by {0}, highest first", cues=EXTREME)
def nth_largest(rows: Rows, column: Ordered, n: Ordinal) -> Rows:
    """Rows holding the n-th largest of the different values."""
    keys = sorted(set(column.keys_at(rows)))
    return rows & column.by_key[keys[-int(n)]] if n <= len(keys) else 0


@selection(words="keep the rows in place {1} by {0}, lowest first", cues=EXTREME)
def nth_smallest(rows: Rows, column: Ordered, n: Ordinal) -> Rows:
    """Rows holding the n-th smallest of the different values."""
    keys = sorted(set(column.keys_at(rows)))
    return rows & column.by_key[keys[int(n) - 1]] if n <= len(keys) else 0


@selection(words="keep the first {0:rows}", cues="top first name list")
def head(rows: Rows, table: Table, n: Cardinal) -> Rows:
    """The top n rows."""
    positions = pick(range(table.size), rows)
    return rows & (1 << positions[int(n)]) - 1 if n < len(positions) else rows


@selection(words="keep the last {0:rows}", cues="last bottom final")
def tail(rows: Rows, table: Table, n: Rank) -> Rows:
    """The bottom n rows."""
    positions = pick(range(table.size), rows)
    return rows & -(1 << positions[-int(n)]) if n < len(positions) else rows


@selection(words="keep row number {0}")
def nth(rows: Rows, table: Table, n: Ordinal) -> Rows:
    """The n-th row from the top."""
    positions = pick(range(table.size), rows)
    return 1 << positions[int(n) - 1] if n <= len(positions) else 0


@selection(words="keep the longest unbroken run of rows", cues="consecutive consecutively streak straight row run")
def longest_run(rows: Rows, table: Table) -> Rows:
    """The longest stretch of rows that are neighbours in the table; the first, if several tie."""
    runs = (run.span() for run in re.finditer("1+", bin(rows)[:1:-1]))
    start, end = max(runs, key=lambda run: run[1] - run[0], default=(0, 0))
    return (1 << end) - (1 << start)
