"""Refusing arithmetic that would run, but mean nothing."""

import re
from itertools import accumulate, combinations

from executors.errors import InputError
from executors.language.interpreter import advance
from executors.language.operator import Gives, Role
from executors.language.program import Program
from executors.tables.column import NUMERIC, Column, Kind
from executors.tables.rows import Rows
from executors.tables.table import Table
from executors.values.text import words
from executors.values.units import CURRENCIES, units_named
from nlprog.support.caches import table_cache

_UNITS = {unit: f"(?:^|[^A-Za-z])(?i:{names})(?:[^A-Za-z]|$)" for unit, names in CURRENCIES.items()}
_UNIT_ALONE = f"(?i:^(?:{'|'.join(CURRENCIES.values())})$)"
_MAY_MEAN = {"$": ("USD", "CAD", "AUD", "NZD", "HKD", "MXN", "SGD"), "¥": ("JPY", "CNY"), "kr": ("DKK", "NOK", "SEK")}
_MONEY = frozenset(words("amount balance cost fee paid pay payment price revenue salary sales total"))
_UNIT_HEADERS = (words("unit"), words("uom"), words("unit of measure"))
_CARDS = frozenset(words("card method payment tender"))
"""Under these headers, credit and debit are ways to pay."""


def check_figures(program: Program, table: Table) -> None:
    *steps, output = program.steps
    before = list(accumulate(steps, lambda rows, step: advance(step, rows, table), initial=table.body))
    for step, rows in zip(program.steps, before, strict=True):
        if step.operator.reads_every_row:
            rows = table.body
        elif step.operator.role is Role.FILTER:
            rows = before[-1]  # Filters commute, so one need only make sense on the rows that they all leave.
        groups = table.column(step.columns[0]) if step.operator.gives is Gives.PAIRS else None
        for name, kinds in zip(step.columns, step.operator.columns, strict=True):
            column, _ = table.origin(name)
            if Kind.TEXT not in kinds and column.kind in NUMERIC:
                check_units(column, table, rows, groups)
    if output.operator.needs_two_figures:
        # Between one figure and an empty cell, the difference would come out as 0 and the ratio as 1.
        column = table.column(output.columns[0])
        if (before[-1] & column.by_key.keyed).bit_count() == 1 < before[-1].bit_count():
            raise InputError(f"that needs two figures, and only one of those rows has one under {column.name}")


def check_units(column: Column, table: Table, rows: Rows, groups: Column | None) -> None:
    """Units may differ from one value of `groups` to another."""
    units = _units(column) or _units_beside(column, table) or _measures_beside(column, table)
    present = {unit: in_unit & rows for unit, in_unit in units.items() if in_unit & rows}
    for (one, ones), (other, others) in combinations(present.items(), 2):
        is_apart = groups and set(groups.values_at(ones)).isdisjoint(groups.values_at(others))
        if not (is_apart or one in _MAY_MEAN.get(other, ()) or other in _MAY_MEAN.get(one, ())):
            raise InputError(f"{column.name} mixes {one} and {other} in those rows; write signed numbers in one unit")


def _units_beside(column: Column, table: Table) -> dict[str, Rows]:
    """Those of a neighbour such as Currency, if this is money whose header names no currency."""
    if _MONEY.isdisjoint(words(column.name)) or any(re.search(unit, column.name) for unit in _UNITS.values()):
        return {}
    position = table.columns.index(column)
    for other in table.columns[max(position - 1, 0) : position + 2]:
        is_label = other.kind is Kind.TEXT and _CARDS.isdisjoint(words(other.name))
        if is_label and not other.body & ~other.blanks & ~other.rows_holding(_UNIT_ALONE):
            return _units(other)
    return {}


def _measures_beside(column: Column, table: Table) -> dict[str, Rows]:
    """Those of a neighbour called Unit, such as kg and g."""
    position = table.columns.index(column)
    for other in table.columns[max(position - 1, 0) : position + 2]:
        if other.kind is Kind.TEXT and words(other.name) in _UNIT_HEADERS and _MONEY.isdisjoint(words(column.name)):
            return {cell: other.by_value[cell] for cell in sorted(set(other.cells_at(other.body))) if units_named(cell)}
    return {}


@table_cache(1 << 8)
def _units(column: Column) -> dict[str, Rows]:
    """The rows in each currency, or on each side of an account. A row counts for one."""
    found: dict[str, Rows] = {}
    marked = column.rows_holding("|".join(_UNITS.values()))
    plain = column.by_key.keyed & ~marked
    while marked:
        (cell,) = column.cells_at(first := marked & -marked)
        # Python matches more than a long column's engine does, so the column has the last word.
        guesses = ((unit, column.rows_holding(pattern)) for unit, pattern in _UNITS.items() if re.search(pattern, cell))
        unit, rows = next((unit, rows) for unit, rows in guesses if rows & first)
        found[unit] = marked & rows
        marked &= ~found[unit]
    return found | {"plain amounts": plain} if found.keys() & {"CR", "DR"} else found
