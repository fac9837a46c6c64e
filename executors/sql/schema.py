"""A table as a database holds it: its own columns, typed, then the helper columns that programs may read."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from sqlglot import exp

from executors.tables.column import Column, Kind
from executors.tables.parts import Part
from executors.tables.table import Table, unique_names

TABLE_NAME = "data"
_MAX_NAME_BYTES = 63
"""PostgreSQL cuts longer names short, and would confuse two that start alike."""


class Field(NamedTuple):
    name: str
    type: str
    read: Callable[[], list[Any]]
    """Works out the values. Writing SQL needs only the names."""

    @property
    def values(self) -> list[Any]:
        return self.read()


class Schema:
    def __init__(self, table: Table) -> None:
        wanted: dict[object, Field] = {column: _value_field(column) for column in table.columns}
        wanted["row"] = Field("row_id", "BIGINT", partial(list, range(1, table.size + 1)))
        wanted |= {part: _value_field(part) for part in table.parts_by_name.values()}
        for column, parts in zip(table.columns, table.parts, strict=True):
            if column.kind is Kind.DATE:
                wanted[column, "key"] = Field(f"{column.name} (date)", "TEXT", partial(_dates, column))
            elif column.kind is Kind.MEASURE and Part.NUMBER not in parts:
                unit = "seconds" if column.is_clock else "number"
                wanted[column, "key"] = Field(f"{column.name} ({unit})", "DOUBLE", partial(getattr, column, "keys"))
        for column in (*table.columns, *table.parts_by_name.values()):
            if column.kind is not Kind.NUMBER:
                wanted[column, "words"] = Field(f"{column.name} (words)", "TEXT", partial(_words, column))

        names = unique_names(_shorten(field.name) for field in wanted.values())
        self.fields = [field._replace(name=name) for field, name in zip(wanted.values(), names, strict=True)]
        self._names = dict(zip(wanted, names, strict=True))
        for column, parts in zip(table.columns, table.parts, strict=True):
            if Part.NUMBER in parts:
                self._names[column, "key"] = self._names[parts[Part.NUMBER]]

    @staticmethod
    def of(table: Table) -> "Schema":
        """One per table, for as long as the table lives."""
        return _SCHEMAS.get(table) or _SCHEMAS.setdefault(table, Schema(table))

    def create_statement(self, dialect: str = "duckdb") -> str:
        columns = [
            exp.ColumnDef(this=exp.to_identifier(field.name, quoted=True), kind=exp.DataType.build(field.type))
            for field in self.fields
        ]
        return exp.Create(kind="TABLE", this=exp.Schema(this=exp.table_(TABLE_NAME), expressions=columns)).sql(dialect)

    def rows(self) -> list[tuple[Any, ...]]:
        """The rows to insert, with a value for each of `fields`."""
        return list(zip(*(field.values for field in self.fields), strict=True))

    def row_id(self) -> exp.Column:
        """The row's position, from 1."""
        return self._column("row")

    def value(self, column: Column) -> exp.Column:
        return self._column(column)

    def key(self, column: Column) -> exp.Column:
        """What the column is ordered by: a number, or a date as yyyy-mm-dd with zeros for unknown parts."""
        return self._column(column if column.kind is Kind.NUMBER else (column, "key"))

    def words(self, column: Column) -> exp.Column:
        return self._column((column, "words"))

    def _column(self, key: object) -> exp.Column:
        return exp.column(self._names[key], quoted=self._names[key] != "row_id")


_SCHEMAS = WeakKeyDictionary[Table, Schema]()


def plain_fields(table: Table) -> list[Field]:
    """The table as a person would load it: its columns under their full names, without helpers or total rows."""
    size = table.body.bit_count()

    def plain(column: Column) -> Field:
        field = _value_field(column)
        values = field.values[:size]
        if field.type == "DOUBLE" and all(value.is_integer() and abs(value) < 2**53 for value in filter(None, values)):
            return Field(field.name, "BIGINT", lambda: [None if value is None else int(value) for value in values])
        return field._replace(read=lambda: values)

    return list(map(plain, table.columns))


def _value_field(column: Column) -> Field:
    return Field(column.name, "DOUBLE" if column.kind is Kind.NUMBER else "TEXT", lambda: column.values)


def _dates(column: Column) -> list[str | None]:
    return [date and str(date) for date in column.keys]


def _words(column: Column) -> list[str | None]:
    return list(map(column.spaced_words.get, column.cells))


def _shorten(name: str) -> str:
    """Cut the middle out of a long name, leaving room for the number that tells twins apart."""
    raw = name.encode()
    if len(raw) <= _MAX_NAME_BYTES - len(" (9999)"):
        return name
    return f"{raw[:34].decode(errors='ignore')}…{raw[-18:].decode(errors='ignore')}"
