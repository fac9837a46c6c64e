"""A table's or a database's columns as they were read, for a person to check."""

from executors.files.sheet import quoted
from executors.tables.column import Column, Kind
from executors.tables.database import Database
from executors.tables.table import Table
from executors.values.printing import for_terminal
from executors.values.typed import Type

_FEW_VALUES = 6
_STORED_AS = {Type.BOOLEAN: "boolean", Type.TIME: "time", Type.INTERVAL: "duration"}


def describe(table: Table, lone_name: str) -> str:
    database = Database.of(table)
    blocks = [_table(lone_name if database.is_stand_in else name, each) for name, each in database.tables.items()]
    if database.keys:
        blocks.append("\n  ".join(["Keys", *map(str, database.keys)]))
    if notes := [note for note in (*table.notes, table.totals_note) if note]:
        blocks.append("\n  ".join(["Notes", *notes]))
    return for_terminal("\n\n".join(blocks))


def _table(name: str, table: Table) -> str:
    size, kinds = table.body.bit_count(), list(map(_kind, table.columns))
    name_width, kind_width = max(map(len, table.by_name)), max(map(len, kinds))
    lines = (
        f"  {column.name:<{name_width}}  {kind:<{kind_width}}  {_values(column)}"
        for column, kind in zip(table.columns, kinds, strict=True)
    )
    return "\n".join([f"{name} ({size:,} {'row' if size == 1 else 'rows'})", *lines])


def _kind(column: Column) -> str:
    traits = column.traits
    if traits and traits.stored_as in _STORED_AS:
        return _STORED_AS[traits.stored_as]
    if column.kind is Kind.TEXT:
        return "text"
    unread = column.unread & column.body
    if unread and not (traits and traits.is_code):
        noun = "date" if column.kind is Kind.DATE else "number"
        return f"text or {noun} ({unread.bit_count():,} without one)"
    if column.kind is Kind.DATE:
        return "date and time" if traits and traits.has_times else "date"
    if column.is_clock:
        return "time"
    if traits and (traits.is_code or traits.has_ranges):
        return "code" if traits.is_code else "range"
    return f"number ({traits.unit.name})" if traits and traits.unit.name else "number"


def _values(column: Column) -> str:
    distinct = [cell for cell in dict.fromkeys(column.cells_at(column.body)) if cell]
    show = quoted if column.kind is Kind.TEXT else str
    if len(distinct) > _FEW_VALUES:
        return f"{show(distinct[0])}, and {len(distinct) - 1:,} other values"
    return ", ".join(map(show, distinct)) or "empty"
