"""Refusing arithmetic that would run, but mean nothing."""

import re
from itertools import accumulate, combinations

from executors.column import NUMERIC, Column, Kind
from executors.errors import InputError
from executors.interpreter import advance
from executors.operators import Gives, Role
from executors.program import Program
from executors.rows import Rows
from executors.table import Table
from nlprog.heap import table_cache

_CODES = ("AUD", "BRL", "CAD", "CHF", "CNY", "DKK", "INR", "MXN", "NOK", "NZD", "PLN", "SEK")
_SIDES = {"CR": r"[0-9] ?C[Rr]\.?$", "DR": r"[0-9] ?D[Rr]\.?$"}
_UNITS = _SIDES | {code: code for code in _CODES} | {"$": r"\$|USD", "€": "€|EUR", "£": "£|GBP", "¥": "¥|JPY"}
_READ_EVERY_ROW = ("more_than", "less_than", "share")


def check_figures(program: Program, table: Table) -> None:
    *steps, output = program.steps
    before = list(accumulate(steps, lambda rows, step: advance(step, rows, table), initial=table.body))
    for step, rows in zip(program.steps, before, strict=True):
        # Filters commute, so one need only make sense on the rows that they all leave.
        rows = table.body if step.name in _READ_EVERY_ROW else before[-1] if step.operator.role is Role.FILTER else rows
        groups = table.column(step.columns[0]) if step.operator.gives is Gives.PAIRS else None
        for name, kinds in zip(step.columns, step.operator.columns, strict=True):
            column, _ = table.origin(name)
            if Kind.TEXT not in kinds and column.kind in NUMERIC:
                _check_units(column, rows, groups)
    if output.name in ("range", "ratio"):
        # Between one figure and an empty cell, the difference would come out as 0 and the ratio as 1.
        column = table.column(output.columns[0])
        if (before[-1] & column.by_key.keyed).bit_count() == 1 < before[-1].bit_count():
            raise InputError(f"that needs two figures, and only one of those rows has one under {column.name}")


def _check_units(column: Column, rows: Rows, groups: Column | None) -> None:
    present = {unit: own & rows for unit, own in _units(column).items() if own & rows}
    for (one, ones), (other, others) in combinations(present.items(), 2):
        if not groups or set(groups.values_at(ones)).intersection(groups.values_at(others)):
            advice = "write one side as negative numbers" if {one, other} & _SIDES.keys() else "convert them to one"
            raise InputError(f"{column.name} mixes {one} and {other} in those rows; {advice}")


@table_cache(1 << 8)
def _units(column: Column) -> dict[str, Rows]:
    """The rows in each currency, or on each side of an account. A row counts for one."""
    found: dict[str, Rows] = {}
    marked = column.rows_holding("|".join(_UNITS.values()))
    plain = column.by_key.keyed & ~marked
    while marked:
        (cell,) = column.cells_at(marked & -marked)
        unit = next(unit for unit, pattern in _UNITS.items() if re.search(pattern, cell))
        found[unit] = marked & column.rows_holding(_UNITS[unit])
        marked &= ~found[unit]
    return found | {"plain amounts": plain} if found.keys() & _SIDES.keys() else found
