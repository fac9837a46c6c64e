"""Selections: from a set of rows to another, by order, rank or likeness."""

import re

from executors.column import Column
from executors.operators.declaration import Ordered, Rank, selection
from executors.rows import Rows, pick
from executors.table import Table


@selection
def blank(rows: Rows, column: Column) -> Rows:
    """Rows whose cell is empty, or a placeholder such as a dash."""
    return rows & column.blanks


@selection
def filled(rows: Rows, column: Column) -> Rows:
    """Rows whose cell is not blank."""
    return rows & ~column.blanks


@selection
def argmax(rows: Rows, column: Ordered) -> Rows:
    """Rows holding the largest value. Ties all stay; empty cells never win."""
    keys = column.keys_at(rows)
    return rows & column.by_key[max(keys)] if keys else 0


@selection
def argmin(rows: Rows, column: Ordered) -> Rows:
    """Rows holding the smallest value."""
    keys = column.keys_at(rows)
    return rows & column.by_key[min(keys)] if keys else 0


@selection
def first(rows: Rows, table: Table) -> Rows:
    """The top row."""
    return rows & -rows


@selection
def last(rows: Rows, table: Table) -> Rows:
    """The bottom row."""
    return 1 << rows.bit_length() >> 1


@selection
def next_(rows: Rows, table: Table) -> Rows:
    """The table's row just after each row."""
    return rows << 1 & table.body


@selection
def previous(rows: Rows, table: Table) -> Rows:
    """The table's row just before each row."""
    return rows >> 1 & table.body


@selection
def above(rows: Rows, table: Table) -> Rows:
    """The table's rows before all of these."""
    return table.body & (rows & -rows) - 1 if rows else 0


@selection
def below(rows: Rows, table: Table) -> Rows:
    """The table's rows after all of these."""
    return table.body & -(1 << rows.bit_length()) if rows else 0


@selection
def same_as(rows: Rows, column: Column) -> Rows:
    """The table's other rows that share a value with one of these."""
    return column.by_value.any_of(set(column.values_at(rows))) & column.body & ~rows


@selection
def more_than(rows: Rows, column: Ordered) -> Rows:
    """The table's rows with a larger value than all of these."""
    keys = column.keys_at(rows)
    return column.by_key.above(max(keys)) & column.body if keys else 0


@selection
def less_than(rows: Rows, column: Ordered) -> Rows:
    """The table's rows with a smaller value than all of these."""
    keys = column.keys_at(rows)
    return column.by_key.below(min(keys)) & column.body if keys else 0


@selection
def total_row(rows: Rows, table: Table) -> Rows:
    """The table's total rows, which no other operator reaches."""
    return table.total


@selection
def top(rows: Rows, column: Ordered, n: Rank) -> Rows:
    """The n rows with the largest values, and any that tie with the last of them."""
    keys = sorted(column.keys_at(rows))[-int(n) :]
    return rows & column.by_key.above(keys[0], inclusive=True) if keys else 0


@selection
def bottom(rows: Rows, column: Ordered, n: Rank) -> Rows:
    """The n rows with the smallest values, and any that tie with the last of them."""
    keys = sorted(column.keys_at(rows))[: int(n)]
    return rows & column.by_key.below(keys[-1], inclusive=True) if keys else 0


@selection
def nth_largest(rows: Rows, column: Ordered, n: Rank) -> Rows:
    """Rows holding the n-th largest of the different values."""
    keys = sorted(set(column.keys_at(rows)))
    return rows & column.by_key[keys[-int(n)]] if n <= len(keys) else 0


@selection
def nth_smallest(rows: Rows, column: Ordered, n: Rank) -> Rows:
    """Rows holding the n-th smallest of the different values."""
    keys = sorted(set(column.keys_at(rows)))
    return rows & column.by_key[keys[int(n) - 1]] if n <= len(keys) else 0


@selection
def head(rows: Rows, table: Table, n: Rank) -> Rows:
    """The top n rows."""
    positions = pick(range(table.size), rows)
    return rows & (1 << positions[int(n)]) - 1 if n < len(positions) else rows


@selection
def tail(rows: Rows, table: Table, n: Rank) -> Rows:
    """The bottom n rows."""
    positions = pick(range(table.size), rows)
    return rows & -(1 << positions[-int(n)]) if n < len(positions) else rows


@selection
def nth(rows: Rows, table: Table, n: Rank) -> Rows:
    """The n-th row from the top."""
    positions = pick(range(table.size), rows)
    return 1 << positions[int(n) - 1] if n <= len(positions) else 0


@selection
def longest_run(rows: Rows, table: Table) -> Rows:
    """The longest stretch of rows that are neighbours in the table; the first, if several tie."""
    runs = (run.span() for run in re.finditer("1+", bin(rows)[:1:-1]))
    start, end = max(runs, key=lambda run: run[1] - run[0], default=(0, 0))
    return (1 << end) - (1 << start)
