"""A table as a database holds it: its own columns, typed, then the helper columns that programs may read."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from sqlglot import exp

from executors.sql.fields import Field, helper_fields, plain_fields, stored_type, value_field
from executors.sql.nodes import TABLE_NAME, table_name
from executors.sql.written_dates import DateFormat, date_format
from executors.tables.column import Column, Kind
from executors.tables.database import Database
from executors.tables.parts import Part
from executors.tables.table import Table, unique_names
from executors.values.typed import Type

__all__ = ["DATED", "TABLE_NAME", "Field", "Schema", "plain_fields"]

DATED = frozenset({Type.DATE, Type.TIMESTAMP})
MAX_FIELDS = 1600
"""PostgreSQL's limit, and below SQLite's. A helper beyond it is spelled out in the query that needs it."""
_MAX_NAME_BYTES = 63
"""PostgreSQL cuts longer names short, and would confuse two that start alike."""
_POSTGRES_NAMES = ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")
"""Every table has these there."""
E = TypeVar("E", bound=exp.Expr)


class Schema:
    def __init__(self, table: Table, name: str | None = None) -> None:
        """With a `name`, it is a table of a database."""
        self.name, self._is_alone = name or TABLE_NAME, name is None
        self._date_formats: dict[Column, DateFormat | None] = {}
        wanted: dict[object, Field] = {
            column: value_field(column, self.type_of(column) if self.is_bare(column) else stored_type(column))
            for column in table.columns
        }
        needs_helpers = table.total or not all(map(self.is_bare, table.columns))
        if needs_helpers:
            wanted |= helper_fields(table)
        names = [*table.by_name, *unique_names(field.name for field in wanted.values())[len(table.columns) :]]
        fields = [field._replace(name=name) for field, name in zip(wanted.values(), names, strict=True)]
        self.fields, self._unstored = fields[:MAX_FIELDS], {field.name: field for field in fields[MAX_FIELDS:]}
        self._names = dict(zip(wanted, names, strict=True))
        for column, parts in zip(table.columns, table.parts if needs_helpers else (), strict=False):
            if Part.NUMBER in parts:
                self._names[column, "key"] = self._names[parts[Part.NUMBER]]

    @staticmethod
    def of(table: Table) -> "Schema":
        """One per table, for as long as the table lives."""
        return _SCHEMAS.get(table) or _SCHEMAS.setdefault(table, Schema(table))

    @staticmethod
    def in_database(database: Database, name: str) -> "Schema":
        table = database.table(name)
        if database.is_stand_in:
            return Schema.of(table)
        schemas = _DATABASES.setdefault(database, {})
        return schemas.get(name) or schemas.setdefault(name, Schema(table, name))

    def is_bare(self, column: Column) -> bool:
        """Whether it is a database's own, taken to be of its kind without any reading."""
        return not self._is_alone and column.traits is None and column.kind is not Kind.MEASURE

    def holds(self, column: Column) -> bool:
        return column in self._names

    def type_of(self, column: Column) -> Type:
        """Text counts as a date if the engines can read it as one. A bare column of dates may have times."""
        if column.kind is Kind.DATE and self.is_bare(column):
            return Type.TIMESTAMP
        written = self.date_format(column)
        return written.type if written else stored_type(column)

    def date_format(self, column: Column) -> DateFormat | None:
        if column.kind is not Kind.DATE or self.is_bare(column) or stored_type(column) is not Type.TEXT:
            return None
        if column not in self._date_formats:
            self._date_formats[column] = date_format(column)
        return self._date_formats[column]

    def select(self, expressions: Sequence[exp.Expr], conditions: Sequence[exp.Expr]) -> exp.Select:
        select = exp.select(*expressions).from_(exp.table_(table_name(self.name)), copy=False)
        return select.where(exp.and_(*conditions), copy=False) if conditions else select

    def create_statement(self, dialect: str = "duckdb") -> str:
        columns = [
            exp.ColumnDef(this=exp.to_identifier(field.name, quoted=True), kind=_type(field.type, dialect))
            for field in self.fields
        ]
        statement = exp.Create(
            kind="TABLE", this=exp.Schema(this=exp.table_(table_name(self.name)), expressions=columns)
        )
        return self.renamed_for(dialect, statement).sql(dialect)

    def renamed_for(self, dialect: str, tree: E) -> E:
        """The tree, with a lone table's columns renamed if PostgreSQL reserves their names or would cut them."""
        for identifier in tree.find_all(exp.Identifier) if dialect == "postgres" and self._is_alone else ():
            identifier.set("this", self._postgres_names.get(identifier.name, identifier.name))
        return tree

    def rows(self) -> list[tuple[Any, ...]]:
        """The rows to insert, with a value for each of `fields`."""
        return list(zip(*(field.values for field in self.fields), strict=True))

    def row_id(self) -> exp.Expr:
        """The row's position, from 1."""
        return self._column("row")

    def value(self, column: Column) -> exp.Expr:
        return self._column(column)

    def key(self, column: Column) -> exp.Expr:
        """What the column is ordered by: a number, or a date as yyyy-mm-dd with zeros for unknown parts."""
        return self._column(column if column.kind is Kind.NUMBER else (column, "key"))

    def words(self, column: Column) -> exp.Expr:
        return self._column((column, "words"))

    @cached_property
    def _postgres_names(self) -> dict[str, str]:
        names = [field.name for field in self.fields]
        unfit = [name for name in names if name in _POSTGRES_NAMES or len(name.encode()) > _MAX_NAME_BYTES]
        taken = [*(name for name in names if name not in unfit), *(n for n in _POSTGRES_NAMES if n in unfit)]
        return dict(zip(unfit, unique_names([*taken, *map(_shorten, unfit)])[len(taken) :], strict=True))

    def _column(self, key: object) -> exp.Expr:
        name = self._names[key]
        if not (field := self._unstored.get(name)):
            return exp.column(name, quoted=name != "row_id")
        cases = [exp.If(this=exp.convert(i), true=exp.convert(value)) for i, value in enumerate(field.values, 1)]
        return exp.cast(exp.Case(this=self.row_id(), ifs=cases) if cases else exp.null(), field.type)


_SCHEMAS = WeakKeyDictionary[Table, Schema]()
_DATABASES = WeakKeyDictionary[Database, dict[str, Schema]]()


def _type(name: str, dialect: str) -> exp.DataType:
    """SQLite keeps booleans, dates and times as text."""
    return exp.DataType.build("TEXT" if dialect == "sqlite" and name in Type.__members__ else name)


def _shorten(name: str) -> str:
    """Cut the middle out of a long name, leaving room for the number that tells twins apart."""
    raw = name.encode()
    if len(raw) <= _MAX_NAME_BYTES - len(" (9999)"):
        return name
    return f"{raw[:34].decode(errors='ignore')}…{raw[-18:].decode(errors='ignore')}"
