"""Columns as a database stores them: a table's own, and the helpers that programs may read."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from executors.tables.column import Column, Kind
from executors.tables.parts import Part
from executors.tables.table import Table
from executors.values.numbers import MAX_DIGITS, as_decimal
from executors.values.typed import Type


class Field(NamedTuple):
    name: str
    type: str
    read: Callable[[], list[Any]]
    """Works out the values. Writing SQL needs only the names."""

    @property
    def values(self) -> list[Any]:
        """Numbers, text and None. Exact decimals and typed values are text, which every database casts."""
        return self.read()


def plain_fields(table: Table) -> list[Field]:
    """The table as a person would load it: its columns under their full names, without helpers or total rows."""
    size = table.body.bit_count()

    def plain(column: Column) -> Field:
        field = value_field(column, stored_type(column))
        values = field.values[:size]
        if field.type == "DOUBLE" and all(value.is_integer() and abs(value) < 2**53 for value in filter(None, values)):
            return Field(field.name, "BIGINT", lambda: [None if value is None else int(value) for value in values])
        return field._replace(read=lambda: values)

    return list(map(plain, table.columns))


def stored_type(column: Column) -> Type:
    if column.kind is Kind.NUMBER:
        return Type.NUMBER
    return column.traits.stored_as if column.traits else Type.TEXT


def helper_fields(table: Table) -> dict[object, Field]:
    wanted: dict[object, Field] = {"row": Field("row_id", "BIGINT", partial(list, range(1, table.size + 1)))}
    wanted |= {part: value_field(part, stored_type(part)) for part in table.parts_by_name.values()}
    for column, parts in zip(table.columns, table.parts, strict=True):
        if column.kind is Kind.DATE:
            wanted[column, "key"] = Field(f"{column.name} (date)", "TEXT", partial(_dates, column))
        elif column.kind is Kind.MEASURE and Part.NUMBER not in parts:
            unit = "seconds" if column.is_clock else "number"
            wanted[column, "key"] = _number_field(f"{column.name} ({unit})", column)
    for column in (*table.columns, *table.parts_by_name.values()):
        if column.kind is not Kind.NUMBER:
            wanted[column, "words"] = Field(f"{column.name} (words)", "TEXT", partial(_words, column))
    return wanted


def value_field(column: Column, type_: Type) -> Field:
    if column.kind is Kind.NUMBER:
        return _number_field(column.name, column)
    return Field(column.name, type_.value, lambda: column.values)


def _number_field(name: str, column: Column) -> Field:
    if column.places is None:
        return Field(name, "DOUBLE", lambda: [key and float(key) for key in column.keys])
    is_small = column.traits and column.traits.digits <= 18
    if is_small and not column.places:
        return Field(name, "BIGINT", lambda: [None if key is None else int(as_decimal(key)) for key in column.keys])
    kind = f"DECIMAL({18 if is_small else MAX_DIGITS}, {column.places})"
    return Field(name, kind, lambda: [None if key is None else f"{as_decimal(key):f}" for key in column.keys])


def _dates(column: Column) -> list[str | None]:
    return [date and str(date) for date in column.keys]


def _words(column: Column) -> list[str | None]:
    return list(map(column.spaced_words.get, column.cells))
